"""Checks every current claim, records in one commit what changed, and says what else is worth a look."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from curator.cache.open import open_cache
from curator.cache.queries import Cache
from curator.cache.records import history
from curator.curation.decide import Outcome, decide
from curator.curation.revalidate import Revalidation, revalidate
from curator.curation.review import end_review, prepare
from curator.curation.steps.verification import verification_of
from curator.curation.suggestions import Suggestion, suggestions
from curator.evidence.checker import Checker
from curator.evidence.expiry import Expiry
from curator.evidence.kinds import BROKEN, HOLDS, UNSEEN, Verdict, has_checkable_evidence
from curator.model import layout
from curator.model.claim import ACTIVE, SUPERSEDED, UNCONFIRMED, Claim
from curator.model.history import heads
from curator.model.masking import masked, secrets_in
from curator.model.plan import Recheck, Ruling, Step, Supersede, Who
from curator.model.roles import require_role
from curator.store import lease
from curator.system.location import Store
from curator.system.locks import locked


def is_open_to_maintenance(claim: Claim) -> bool:
    """Whether maintenance may change it. Only a curator ends a conflict or a demotion."""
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
            key = (claim.reach, layout.wording_id(claim.text), repr(claim.rule), *terms)
            groups.setdefault(key, []).append(claim)
    for group in groups.values():
        if len(group) > 1:
            kept, *others = sorted(group, key=merit)
            yield Supersede(claims=[each.id for each in others], by=kept.id, reason="an exact duplicate")


# A record has a size limit, and most of a ruling's bytes are in its checks.
_MOST_CHECKS_IN_A_RECORD = 2000


@dataclass
class Maintenance:
    outcome: Outcome
    checked: int
    unseen: dict[str, list[str]]  # For each reason why evidence could not be judged, the claims.
    revalidation: Revalidation
    suggestions: list[Suggestion]

    @property
    def changed(self) -> dict[str, list[Claim]]:
        states = {"demoted": UNCONFIRMED, "confirmed": ACTIVE, "consolidated": SUPERSEDED}
        claims = [claim for claim in self.outcome.claims if claim.id in self.outcome.before]
        return {name: [claim for claim in claims if claim.state == state] for name, state in states.items()}

    def as_json(self) -> dict[str, Any]:
        return {
            **self.outcome.as_json(),
            "checked": self.checked,
            **{name: [claim.id for claim in claims] for name, claims in self.changed.items()},
            "unseen": [{"why": why, "claims": ids} for why, ids in self.unseen.items()],
            "revalidated": self.revalidation.checked,
            "invalid": [each.as_json() for each in self.revalidation.faulty],
            "suggestions": [each.as_json() for each in self.suggestions],
        }


def maintain(store: Store, who: Who, *, dry_run: bool = False, offline: bool = False) -> Maintenance:
    """Checks every current claim, and records what has changed.

    A dry run takes no lease, does not fetch, and writes nothing.
    """
    if dry_run:
        with open_cache(store) as cache:
            require_role(cache.roles, who.actor, "curator")
        return _maintain(store, who, dry_run, offline)
    notes = prepare(store, who, offline=offline)
    with locked(store):
        lease.take(store, *who)
    try:
        done = _maintain(store, who, dry_run, offline)
    finally:
        end_review(store, who)
    done.revalidation.remember(store)
    done.outcome.notes = list(dict.fromkeys(notes + done.outcome.notes))
    return done


def _maintain(store: Store, who: Who, dry_run: bool, offline: bool) -> Maintenance:
    with open_cache(store) as cache:
        claims = sorted(cache.all_claims(), key=lambda claim: claim.id)
        steps, unseen = _examine(store, cache, list(filter(is_open_to_maintenance, claims)))
        revalidation = revalidate(store, cache)
    outcome = decide(store, who, steps, offline=offline, dry_run=dry_run) if steps else Outcome()
    now = {claim.id: claim for claim in (*claims, *outcome.claims)}
    with open_cache(store) as cache:
        advice = suggestions(cache, [claim for claim in now.values() if claim.is_current])
    return Maintenance(outcome, len(claims), unseen, revalidation, advice)


def _examine(store: Store, cache: Cache, claims: list[Claim]) -> tuple[list[Step], dict[str, list[str]]]:
    verdicts = Checker(store, cache.aliases, default_branch=True).check_all(claims)
    expiry = Expiry(store.settings["expiry_days"])
    rulings = {
        claim.id: ruling
        for claim in claims
        if (ruling := ruling_on(cache, claim, verdicts[claim.id], expiry))
    }
    rechecks = [Recheck(rulings=_screened(cache, batch)) for batch in _batches(list(rulings.values()))]
    return [*rechecks, *consolidations(claims, rulings)], _unseen(verdicts)


def _batches(rulings: list[Ruling]) -> list[list[Ruling]]:
    batches: dict[int, list[Ruling]] = {}
    checks = 0
    for ruling in rulings:
        batches.setdefault(checks // _MOST_CHECKS_IN_A_RECORD, []).append(ruling)
        checks += len(ruling.verification.checks) if ruling.verification else 1
    return list(batches.values())


def _screened(cache: Cache, rulings: list[Ruling]) -> list[Ruling]:
    """The rulings with any secret masked.

    An outcome may name a renamed file. If that name looks like a secret, it must not stop the rest.
    """
    allowed = cache.allowed
    notes = {note for each in rulings if each.verification for _, _, note in each.verification.checks}
    if not secrets_in(list(notes), allowed):
        return rulings
    return [
        Ruling.model_validate(
            dict(each) | masked(each.model_dump(include={"reason", "verification"}), allowed)
        )
        for each in rulings
    ]


def _unseen(verdicts: dict[str, Verdict]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for claim_id, verdict in verdicts.items():
        if verdict.checkable and verdict.result == UNSEEN:
            why = next(check.note for check in verdict.checks if check.result == UNSEEN)
            found.setdefault(why, []).append(claim_id)
    return dict(sorted(found.items(), key=lambda each: -len(each[1])))
