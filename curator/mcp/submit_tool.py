"""The tools `submit` and `recheck`."""

from typing import Annotated

from pydantic import Field, WithJsonSchema

from curator.cache.lookup import find_claim, store_of
from curator.cache.open import open_cache
from curator.errors import Refused
from curator.mcp.tool import CWD, DESCRIPTIONS, Caller, Json, schema_of, tool
from curator.model.claim import PERSONAL
from curator.model.plan import ClaimFields
from curator.model.record import Model
from curator.reader import Reader
from curator.submit.incoming import incoming_claims
from curator.submit.submit import Receipt, submit
from validator.submission.schema import ProposedClaim

_CLAIM = DESCRIPTIONS["claim"]
_HINTS = {
    "secret": "Say where the secret is kept instead of giving its value.",
    "known": "There is nothing to add. To change that claim, name its id in `replaces`.",
}


class SubmitArguments(Model):
    # The validator judges each claim, so that it is refused in the same words as on the command line.
    claims: list[Annotated[ClaimFields, WithJsonSchema(schema_of(ProposedClaim, _CLAIM))]] = Field(
        min_length=1, description="1 to 100 claims."
    )
    body: str = Field("", description="For the curator, in Markdown: sources, reasoning and unknowns.")
    supersedes_submission: str = Field(
        "", description="The id of an earlier submission that this one corrects."
    )
    evidence_host: str = Field("", description="The machine that the evidence is on, if it is not this one.")
    private: bool = Field(
        False, description="Keep it from the user's team, although the project is shared with one."
    )
    cwd: str = Field("", description=CWD)


class RecheckArguments(Model):
    id: str = Field(description="The claim's id, or the start of it.")
    correction: str = Field(
        "", description="What is true now, in one sentence. Leave it out if the claim still holds."
    )
    evidence: list[Json] = Field(
        default_factory=list,
        description="As in `submit`. Needed if the claim's own quote is gone; otherwise that is kept.",
    )
    cwd: str = Field("", description=CWD)


@tool("Report on a claim", "submitter", "submits")
def _recheck(caller: Caller, asked: RecheckArguments) -> Json:
    """After you have read the code behind a RECHECK or UNCONFIRMED claim: report that it is still true, or
    correct it. A curator then takes it from the inbox.
    """
    # Submits the claim again or, with a correction, its replacement, to the store that has it.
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
    return _submitted(
        caller, SubmitArguments(claims=[fields], private=private, cwd=asked.cwd), project=claim.project
    )


@tool("Submit a finding", "submitter", "submits")
def _submit(caller: Caller, asked: SubmitArguments) -> Json:
    """Propose lasting facts, decisions, preferences or pitfalls for shared memory. They wait in the inbox
    until a curator promotes them. Search first, and name a claim that you correct in `replaces`. A
    submission that holds a secret is refused.
    """
    return _submitted(caller, asked)


def _submitted(caller: Caller, asked: SubmitArguments, **keys: str) -> Json:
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


TOOLS = (_submit, _recheck)
