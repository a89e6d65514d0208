"""The tools `submit` and `recheck`."""

from typing import Annotated

from pydantic import Field, WithJsonSchema

from curator.cache.lookup import find_claim, store_of
from curator.cache.open import open_cache
from curator.errors import Refused
from curator.mcp.tool import CWD, Caller, Json, Tool, schema_of
from curator.model.claim import PERSONAL
from curator.model.plan import ClaimFields
from curator.model.record import Model
from curator.reader import Reader
from curator.submit.incoming import incoming_claims
from curator.submit.submit import Receipt, submit
from validator.submission.schema import ProposedClaim

_CLAIM = {
    "text": "One sentence that makes sense alone; 500 characters at most.",
    "detail": "Longer text, which is searched and shown on request.",
    "kind": "A fact can be checked; a decision or preference is the user's; a pitfall is a trap to avoid.",
    "topic": "A word or two, such as `dependencies`. Reuse the topics that exist.",
    "scope": "Where it is relevant: this project, this machine (host), or everywhere (user, global).",
    "key": "A name that only one current claim may hold, such as `node-version`.",
    "replaces": "The ids of the claims that this one corrects.",
    "when": "When it applies, such as `upgrading dependencies`.",
    "tier": "1 is shown in every session, so use it rarely; 2 when relevant; 3 only on search.",
    "aliases": "Give three to five short phrases that someone who needs this claim might type without "
    "knowing it: the task or the symptom, in other words than the text. Prompts are matched by words.",
    "valid_until": "Its last day, as YYYY-MM-DD.",
    "evidence": "Each item is one of: {file, quote} with exact words; {file, field, equals} for JSON, TOML "
    "or YAML; {path}; {commit}; {command, contains}; {url}; {said} with the user's own words. Paths start at "
    "the project's root and must be tracked by git. A fact with no evidence to check stays UNCONFIRMED.",
    "rule": "Only for a standing order that hooks should enforce. guard_tool with guard_all_of (fragments) "
    "matches tool calls; forbidden, or require_when with require_text (RE2 patterns), match what is said or "
    "written. Give advice, example_blocks and example_allows.",
}
_HINTS = {
    "secret": "Say where the secret is kept instead of giving its value.",
    "known": "There is nothing to add. To change that claim, name its id in `replaces`.",
}


class SubmitArguments(Model):
    # The validator judges each claim, so that it is refused in the same words as on the command line.
    claims: list[Annotated[ClaimFields, WithJsonSchema(schema_of(ProposedClaim, _CLAIM))]] = Field(
        min_length=1
    )
    body: str = ""
    supersedes_submission: str = ""
    evidence_host: str = ""
    private: bool = False
    cwd: str = ""


class RecheckArguments(Model):
    id: str
    correction: str = ""
    evidence: list[Json] = Field(default_factory=list)
    cwd: str = ""


def _recheck(caller: Caller, asked: RecheckArguments) -> Json:
    """Submits the claim again or, with a correction, its replacement. Either goes to the claim's own store."""
    with open_cache(store_of(caller.store, asked.id, "claim") or caller.store) as cache:
        claim = find_claim(cache, asked.id)
    with Reader(caller.store, caller.cwd) as reader:
        if not (claim.is_current and claim.is_for(reader.people)):
            raise Refused(
                f"Claim {claim.short_id} is retired, or another person's.", "`search` finds the rest."
            )
    fields = {name: value for name, value in claim.as_json().items() if name in _CLAIM and value}
    if asked.correction:
        fields |= {"text": asked.correction, "detail": "", "replaces": [claim.id]}
    fields["evidence"] = asked.evidence or list(claim.evidence)
    private = claim.store == PERSONAL and not asked.correction  # A correction follows what it replaces.
    return _submit(
        caller, SubmitArguments(claims=[fields], private=private, cwd=asked.cwd), project=claim.project
    )


def _submit(caller: Caller, asked: SubmitArguments, **keys: str) -> Json:
    keys |= asked.model_dump(include={"supersedes_submission", "evidence_host"}, exclude_defaults=True)
    notes: list[str] = []
    draft, (actor, session) = incoming_claims(asked.claims, asked.body, **keys), caller.who
    (receipt,) = submit(
        caller.store,
        actor,
        [draft],
        cwd=caller.folder(asked.cwd),
        session=session,
        private=asked.private,
        notes=notes,
    )
    if not (taken := [part for part in receipt.parts if part.ok]):
        raise _refusal(receipt)
    notes += [f"Not submitted: {each.message}" for part in receipt.parts for each in part.problems]
    return _told(taken[0], notes) | {"personal_part": _told(taken[1], []) if taken[1:] else None}


def _told(receipt: Receipt, notes: list[str]) -> Json:
    return {
        "id": receipt.id,
        "state": receipt.state,
        "new": receipt.new,
        "store": receipt.store,
        "readers": receipt.readers,
        "notes": receipt.warnings + notes or None,
        "related": [each.as_json() for each in receipt.related] or None,
    }


def _refusal(receipt: Receipt) -> Refused:
    said = "; ".join(problem.message for problem in receipt.problems)
    hints = [_HINTS[problem.kind] for problem in receipt.problems if problem.kind in _HINTS]
    return Refused(f"Nothing was submitted: {said}", hints[0] if hints else "Mend that, and submit again.")


TOOLS = (
    Tool(
        "submit",
        "Submit a finding",
        "Propose lasting facts, decisions, preferences or pitfalls for shared memory. They wait in the inbox "
        "until a curator promotes them. Search first, and name a claim that you correct in `replaces`. "
        "A submission that holds a secret is refused.",
        "submitter",
        "submits",
        SubmitArguments,
        {
            "claims": "1 to 100 claims.",
            "body": "For the curator, in Markdown: sources, reasoning and unknowns.",
            "supersedes_submission": "The id of an earlier submission that this one corrects.",
            "evidence_host": "The machine that the evidence is on, if it is not this one.",
            "private": "Keep it from the user's team, although the project is shared with one.",
            "cwd": CWD,
        },
        _submit,
    ),
    Tool(
        "recheck",
        "Report on a claim",
        "After you have read the code behind a RECHECK or UNCONFIRMED claim: report that it is still true, "
        "or correct it. A curator then takes it from the inbox.",
        "submitter",
        "submits",
        RecheckArguments,
        {
            "id": "The claim's id, or the start of it.",
            "correction": "What is true now, in one sentence. Leave it out if the claim still holds.",
            "evidence": "As in `submit`. Needed if the claim's own quote is gone; otherwise that is kept.",
            "cwd": CWD,
        },
        _recheck,
    ),
)
