"""Checks every current claim, records in one commit what changed, and says what else is worth a look."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from curator.evidence.checker import Checker
from curator.evidence.expiry import Expiry
from curator.evidence.outcome import UNSEEN, Verdict
from curator.machine.location import Store
from curator.memory.claim import ACTIVE, SUPERSEDED, UNCONFIRMED, Claim
from curator.memory.masking import masked, secrets_in
from curator.memory.plan import Recheck, Ruling, Step, Who
from curator.memory.roles import require_role
from curator.recall.cache import Cache
from curator.store import lease
from curator.store.lock import locked
from curator.store.snapshot import open_cache
from curator.workflow.decide import Outcome, decide
from curator.workflow.revalidate import Revalidation, revalidate
from curator.workflow.review import end_review, prepare
from curator.workflow.rulings import consolidations, is_open_to_maintenance, ruling_on
from curator.workflow.suggest import Advice, suggestions

# A record has a size limit, and most of a ruling's bytes are in its checks.
_MOST_CHECKS_IN_A_RECORD = 2000


@dataclass
class Maintenance:
    outcome: Outcome
    checked: int
    unseen: dict[str, list[str]]  # For each reason why evidence could not be judged, the claims.
    revalidation: Revalidation
    suggestions: list[Advice]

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
    """A dry run takes no lease, does not fetch, and writes nothing."""
    if dry_run:
        with open_cache(store) as cache:
            require_role(cache.register("role"), who.actor, "curator")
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
        claims = cache.claims("current ORDER BY id")
        steps, unseen = _examine(store, cache, list(filter(is_open_to_maintenance, claims)))
        revalidation = revalidate(store, cache)
    outcome = decide(store, who, steps, offline=offline, dry_run=dry_run) if steps else Outcome()
    now = {claim.id: claim for claim in (*claims, *outcome.claims)}
    with open_cache(store) as cache:
        advice = suggestions(cache, [claim for claim in now.values() if claim.is_current])
    return Maintenance(outcome, len(claims), unseen, revalidation, advice)


def _examine(store: Store, cache: Cache, claims: list[Claim]) -> tuple[list[Step], dict[str, list[str]]]:
    verdicts = Checker(store, cache.register("alias"), default_branch=True).check_all(claims)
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
    """An outcome may name a renamed file. If that name looks like a secret, it must not stop the rest."""
    allowed = cache.register("allow")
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
