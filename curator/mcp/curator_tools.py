"""The curator's tools. The arguments of a decision are a step of a plan."""

from typing import Annotated, Any

from pydantic import Field, WithJsonSchema

from curator.curation.decide import Outcome, decide
from curator.curation.maintain import maintain
from curator.curation.review import review
from curator.mcp.tool import Caller, Json, Tool, first, unreviewed
from curator.model import plan
from curator.model.record import Model
from curator.reports.waiting import review_draft
from curator.submit import drafts

_MOST_LISTED = 50
_SUBMISSION = {"submission": "The submission's id, or the start of it."}
_CLAIMS = {"claims": "The claims' ids."}
_REASON = {"reason": "Why, for the record."}
_VERIFIED = {"verified": "How you yourself verified a fact that no check vouches for. Never guess."}
_DRY_RUN = {"dry_run": "Tell what would change, and change nothing."}
_DRAFT = {"draft": "The draft's id, or the start of it."}
# A claim that is only proposed has no use for these.
_UNSET = dict.fromkeys(("id", "state", "submission", "submitted_by"), "")
_FIELDS = "Keys of a claim, as in `submit`"


class ReviewArguments(Model):
    submission: str


class DraftArguments(Model):
    draft: str


class ApplyArguments(Model):
    steps: list[Annotated[plan.PublicStep, WithJsonSchema({"type": "object"})]] = Field(
        min_length=1, max_length=plan.MAX_STEPS
    )
    dry_run: bool = False


class MaintainArguments(Model):
    dry_run: bool = False


def _review(caller: Caller, asked: ReviewArguments) -> Json:
    if shown := review_draft(caller.store, caller.who.actor, asked.submission):
        return {"id": shown.draft.id, "state": shown.state} | unreviewed(
            shown.as_json() | {"dangers": shown.dangers}
        )
    found = review(caller.store, caller.who, asked.submission)
    told = found.as_json() | {
        "claims": [each.as_json() | _UNSET | {"masked": each.claim.masked or None} for each in found.claims],
        "topics": [topic._asdict() for topic in found.topics],
        "promotion": found.diff,
    }
    ours = {
        name: told.pop(name) or None for name in ("id", "state", "store", "needs_a_look", "lease", "topics")
    }
    ours["readers"] = caller.store.named(found.item.store).readers
    return ours | unreviewed(told)


def _accept_draft(caller: Caller, asked: DraftArguments) -> Json:
    draft = drafts.named_draft(caller.store, caller.who.actor, asked.draft)
    submission = drafts.accept(caller.store, caller.who.actor, draft)
    return {"draft": draft.id, "id": submission, "state": "accepted" if submission else "known"}


def _discard_draft(caller: Caller, asked: DraftArguments) -> Json:
    draft = drafts.named_draft(caller.store, caller.who.actor, asked.draft)
    drafts.discard(caller.store, caller.who.actor, draft)
    return {"draft": draft.id, "state": "discarded"}


def _decide(caller: Caller, step: plan.Step) -> Json:
    return _told(decide(caller.store, caller.who, [step]))


def _apply(caller: Caller, asked: ApplyArguments) -> Json:
    outcome = decide(caller.store, caller.who, asked.steps, dry_run=asked.dry_run)
    return _told(outcome, dry_run=asked.dry_run)


def _maintain(caller: Caller, asked: MaintainArguments) -> Json:
    done = maintain(caller.store, caller.who, dry_run=asked.dry_run)
    unseen = [{"why": why, "claims": len(ids)} for why, ids in done.unseen.items()]
    return _told(done.outcome, done.as_json() | {"unseen": unseen}, dry_run=asked.dry_run)


def _told(outcome: Outcome, report: Json | None = None, *, dry_run: bool = False) -> Json:
    """In short, and without the store's own files, which an agent has no use for."""
    told: Json = {"dry_run": True} if dry_run else {}
    for name, value in ((report or outcome.as_json()) | {"claims": outcome.claims}).items():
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
        "you decide. Given a draft's id, it shows the draft.",
        "curator",
        "decides",
        ReviewArguments,
        _SUBMISSION,
        _review,
    ),
    Tool(
        "accept_draft",
        "Accept a draft",
        "Put a draft's exact words into the inbox, and so into git. Review the submission that it becomes.",
        "curator",
        "decides",
        DraftArguments,
        _DRAFT,
        _accept_draft,
    ),
    Tool(
        "discard_draft",
        "Discard a draft",
        "Delete a draft that states no lasting preference. It cannot be restored.",
        "curator",
        "deletes",
        DraftArguments,
        _DRAFT,
        _discard_draft,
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
