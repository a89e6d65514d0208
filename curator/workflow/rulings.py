"""What maintenance does about a claim, given the verdict on its evidence."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from curator.evidence.expiry import Expiry
from curator.evidence.kinds import has_checkable_evidence
from curator.evidence.outcome import BROKEN, HOLDS, Verdict
from curator.memory import layout
from curator.memory.claim import ACTIVE, Claim
from curator.memory.history import heads
from curator.memory.plan import Ruling, Supersede
from curator.recall.cache import Cache
from curator.recall.entries import history
from curator.workflow.steps.judging import verification_of


def is_open_to_maintenance(claim: Claim) -> bool:
    """A conflict, or a curator's demotion, is ended only by a curator."""
    return claim.cause not in ("contested", "demoted")


def ruling_on(cache: Cache, claim: Claim, verdict: Verdict, expiry: Expiry) -> Ruling | None:
    def rule(outcome: str, **fields: Any) -> Ruling:
        return Ruling.model_validate({"claim": claim.id, "seen": claim.record, "outcome": outcome, **fields})

    is_active = claim.state == ACTIVE
    if ended := expiry.ended(claim):
        return rule("unconfirmed", cause="expired", reason=ended) if is_active else None
    if verdict.result == BROKEN and _is_news(cache, claim, verdict):
        found = verification_of(claim, verdict)
        return rule("unconfirmed", cause="broken", reason=verdict.reason, verification=found)
    # Masking may have dropped one of its checks, and the others prove only part of it.
    if verdict.result == HOLDS and not claim.masked:
        rests_on_a_word = claim.kind == "fact" and claim.verified_how
        if is_active and not rests_on_a_word:
            return None
        return rule("active", reason="its checks hold", verification=verification_of(claim, verdict))
    if is_active and (lapsed := expiry.reason(claim)):
        return rule("unconfirmed", cause="expired", reason=lapsed)
    return None


def _is_news(cache: Cache, claim: Claim, verdict: Verdict) -> bool:
    """Whether memory has yet to take account of this broken evidence."""
    if claim.state != ACTIVE:
        # The other machines are waiting for this host's answer.
        return bool(claim.evidence_host) and claim.cause == "unverified"
    if claim.kind == "fact":
        return True
    # A curator may approve a decision whose evidence is broken already.
    approved = {
        (number, label)
        for head in heads(history(cache, "claim", claim.id))
        if head.change.verification
        for number, (label, result, _) in enumerate(head.change.verification.checks)
        if result == BROKEN
    }
    broken = {(number, each.label) for number, each in enumerate(verdict.checks) if each.result == BROKEN}
    return not broken <= approved


def consolidations(claims: list[Claim], rulings: Mapping[str, Ruling]) -> Iterator[Supersede]:
    """One step for each set of exact duplicates. Every machine keeps the same one."""

    def merit(claim: Claim) -> tuple[bool, bool, str, str]:
        is_active = rulings[claim.id].outcome == "active" if claim.id in rulings else claim.state == ACTIVE
        return not is_active, not has_checkable_evidence(claim), claim.created_at, claim.id

    groups: dict[tuple[object, ...], list[Claim]] = {}
    for claim in claims:
        if not claim.masked:  # Two masked texts may differ in just what is hidden.
            terms = (claim.kind, claim.key, claim.detail, claim.when, claim.tier, claim.valid_until)
            key = (claim.audience, layout.wording(claim.text), repr(claim.rule), *terms)
            groups.setdefault(key, []).append(claim)
    for group in groups.values():
        if len(group) > 1:
            kept, *others = sorted(group, key=merit)
            yield Supersede(claims=[each.id for each in others], by=kept.id, reason="an exact duplicate")
