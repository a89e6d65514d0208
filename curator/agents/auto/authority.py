"""What the model may not decide alone, and the user's words that let it."""

from __future__ import annotations

from curator.agents.auto.case import Case, terms_of
from curator.agents.auto.reply import Move
from curator.agents.capture.drafts import Draft
from curator.errors import Refused
from curator.evidence.checker import Checker
from curator.evidence.outcome import HOLDS
from curator.memory.claim import ACTIVE, Claim
from curator.memory.danger import dangers
from curator.memory.text import one_line
from curator.workflow.decide import Outcome
from curator.workflow.steps.submissions import needs_a_look

_SHORTEST_SPAN = 12  # Bytes: two or three words, or four Chinese characters.
_CHANGES_MEMORY = {"archive": "an archiving", "restore": "a restoring"}


class Question(Exception):
    """The case must wait for the user."""


def needs_the_user(case: Case, number: int, move: Move, results: list[Claim]) -> list[str]:
    """The claim counts as submitted and as edited, so that no edit can talk it out of a look."""
    submitted = case.found.claims[number - 1].claim
    replaces = case.replaces(number) or move.action in ("update", "supersede")
    reasons = needs_a_look([submitted, *results], replaces)
    if submitted.scope != "user" and any(claim.scope == "user" for claim in results):
        reasons.append("a wider scope")
    if move.action in _CHANGES_MEMORY:
        reasons.append(_CHANGES_MEMORY[move.action])
    if results and dangers(move.reason):  # Agents are shown the reason of an UNCONFIRMED claim.
        reasons.append("a dangerous instruction")
    return list(dict.fromkeys(reasons))


def cited_drafts(case: Case, move: Move, submitted: Claim, targets: list[Claim]) -> list[Draft]:
    """Those in which the move's spans stand word for word, if they touch on each claim that it concerns."""
    drafts = []
    for span in filter(None, map(one_line, move.cites)):
        draft = next((draft for draft in case.words if span in draft.words), None)
        if not draft:
            raise Refused("The plan cites words that the user did not say on this machine.")
        if span == draft.words or len(span.encode()) >= _SHORTEST_SPAN:
            drafts.append(draft)
    said = set().union(*(terms_of(draft.words) for draft in drafts))
    return drafts if all(said & terms_of(claim.text) for claim in [submitted, *targets]) else []


def require_evidence(rehearsed: Outcome, checker: Checker) -> None:
    """A curator may restore a fact on the strength of an old verification. The model may not."""
    for claim in rehearsed.claims:
        is_made_active = claim.id in rehearsed.before and claim.kind == "fact" and claim.state == ACTIVE
        if is_made_active and checker.check(claim).result != HOLDS:
            raise Question(f"Is this still true? No evidence holds for it: {claim.text}")
