"""The curator's tools. The arguments of a decision are a step of a plan."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import Field, WithJsonSchema

from curator.curation.decide import decide
from curator.curation.maintain import maintain
from curator.curation.review import review
from curator.mcp.tool import Caller, Json, Tool, first, unreviewed
from curator.model import plan
from curator.model.record import Model

_MOST_LISTED = 50
_SUBMISSION = {"submission": "The submission's id, or the start of it."}
_CLAIMS = {"claims": "The claims' ids."}
_REASON = {"reason": "Why, for the record."}
_VERIFIED = {"verified": "How you yourself verified a fact that no check vouches for. Never guess."}
_DRY_RUN = {"dry_run": "Tell what would change, and change nothing."}
_FIELDS = "Keys of a claim, as in `submit`"


class ReviewArguments(Model):
    submission: str


class ApplyArguments(Model):
    steps: list[Annotated[plan.PublicStep, WithJsonSchema({"type": "object"})]] = Field(
        min_length=1, max_length=plan.MAX_STEPS
    )
    dry_run: bool = False


class MaintainArguments(Model):
    dry_run: bool = False


def _review(caller: Caller, asked: ReviewArguments) -> Json:
    found = review(caller.store, caller.who, asked.submission).as_json()
    ours = {name: found.pop(name) or None for name in ("id", "state", "needs_a_look", "lease", "topics")}
    for claim in found["claims"]:
        claim |= {
            "id": "",
            "state": "",
            "submission": "",
            "submitted_by": "",
            "masked": claim["masked"] or None,
        }
    found["promotion"] = found["promotion"] and found["promotion"]["diff"]
    return ours | unreviewed(found)


def _decide(caller: Caller, step: plan.Step) -> Json:
    return _told(decide(caller.store, caller.who, [step]).as_json())


def _apply(caller: Caller, asked: ApplyArguments) -> Json:
    outcome = decide(caller.store, caller.who, asked.steps, dry_run=asked.dry_run)
    return _told(outcome.as_json(), dry_run=asked.dry_run)


def _maintain(caller: Caller, asked: MaintainArguments) -> Json:
    report = maintain(caller.store, caller.who, dry_run=asked.dry_run).as_json()
    report["unseen"] = [each | {"claims": len(each["claims"])} for each in report["unseen"]]
    return _told(report, dry_run=asked.dry_run)


def _told(report: Json, *, dry_run: bool = False) -> Json:
    """In short, and without the store's own files, which an agent has no use for."""
    told: Json = {"dry_run": True} if dry_run else {}
    for name, value in report.items():
        if name not in ("paths", "records") and value != []:
            told |= first(name, value, _MOST_LISTED) if isinstance(value, list) else {name: value}
    return told


def _decision(step: type[plan.Step], title: str, description: str, described: dict[str, Any]) -> Tool:
    name = step.model_fields["op"].default
    return Tool(name, title, description, "curator", "decides", step, described | _REASON, _decide)


TOOLS = (
    Tool(
        "review",
        "Review a submission",
        "One submission with the outcome of each evidence check, similar and contradicting claims, the "
        "topic's current claims, and the change that promoting it would make. Holds the review lease until "
        "you decide.",
        "curator",
        "decides",
        ReviewArguments,
        _SUBMISSION,
        _review,
    ),
    _decision(
        plan.Promote,
        "Promote a submission",
        "Make a reviewed submission's claims part of memory, which every agent is shown. A fact becomes "
        "active if its checks hold or you give `verified`; otherwise it is UNCONFIRMED.",
        {
            **_SUBMISSION,
            "only": "Take just these claims, numbered from 1.",
            "edits": f'{_FIELDS}, by claim number: {{"2": {{"text": "..."}}}}. A list splits the claim.',
            "take_evidence": "Add the checks that `review` proposed.",
            **_VERIFIED,
        },
    ),
    _decision(
        plan.Reject,
        "Reject a submission",
        "Turn down a submission that is wrong, fleeting or already known. It is kept, and can be restored.",
        _SUBMISSION,
    ),
    _decision(
        plan.Supersede,
        "Replace claims",
        "Replace current claims with new wording (`claim`) or with an existing claim (`by`). "
        "The old ones stay in history, and are never shown as current again.",
        {**_CLAIMS, "claim": f"The new claim. {_FIELDS}.", "by": "An existing claim's id.", **_VERIFIED},
    ),
    _decision(
        plan.Confirm,
        "Confirm claims",
        "Make UNCONFIRMED claims active: their checks must hold now, or you say how you verified them.",
        {**_CLAIMS, "evidence": "New evidence, as in `submit`.", **_VERIFIED},
    ),
    _decision(
        plan.Demote,
        "Doubt claims",
        "Mark claims UNCONFIRMED. They are still shown, with your reason.",
        _CLAIMS,
    ),
    _decision(
        plan.Archive,
        "Archive claims",
        "Withdraw claims that no longer matter and have no replacement. `restore` undoes it.",
        _CLAIMS,
    ),
    _decision(
        plan.Restore,
        "Restore claims",
        "Bring back archived claims, or return rejected submissions to the inbox.",
        {"claims": "The ids of claims or submissions.", **_VERIFIED},
    ),
    _decision(
        plan.Resolve,
        "Resolve a conflict",
        "Settle a conflict between machines, as `status` lists them, by keeping one side.",
        {
            "keep": "The claim to keep or, to keep a rejection, the submission.",
            "claim": f"New wording to put in its place. {_FIELDS}.",
            **_VERIFIED,
        },
    ),
    Tool(
        "apply",
        "Apply a plan",
        "Make several decisions in one commit: all of them, or none.",
        "curator",
        "decides",
        ApplyArguments,
        {
            "steps": "Each has `op` (promote, reject, supersede, confirm, demote, archive, restore or "
            "resolve) and the arguments of the tool of that name.",
            **_DRY_RUN,
        },
        _apply,
    ),
    Tool(
        "maintain",
        "Check all evidence again",
        "Check every fact's evidence again. Those that broke or expired become UNCONFIRMED, and those "
        "that hold again become active. Likely duplicates and contradictions are listed for you to decide.",
        "curator",
        "decides",
        MaintainArguments,
        _DRY_RUN,
        _maintain,
    ),
)
