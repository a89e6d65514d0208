"""The steps that change the state of claims."""

from __future__ import annotations

import time
from typing import Any

from curator.errors import Conflict, Refused
from curator.evidence.expiry import timestamp
from curator.memory import layout
from curator.memory.claim import ACTIVE, ARCHIVED, SHORT_ID, Claim
from curator.memory.plan import Archive, Confirm, Demote, Recheck, Restore, Supersede
from curator.memory.record import Change, Source
from curator.workflow import known
from curator.workflow.items import as_claim
from curator.workflow.lookup import filed, find, find_claim
from curator.workflow.steps import judging
from curator.workflow.steps.desk import Desk
from curator.workflow.steps.submissions import reopen

# New wording says something else, so it takes the old claim's place but not its evidence or its rule.
_INHERITED = {"kind", "topic", "scope", "key", "tier", "aliases"}


def supersede(desk: Desk, step: Supersede) -> list[Change]:
    olds = _named(desk, step.claims)
    if bool(step.claim) == bool(step.by):
        raise Refused(
            "Superseding takes either new wording or the claim that replaces these.",
            "Give --claim TEXT or --by CLAIM.",
        )
    if step.claim:
        return reworded(desk, olds, step.claim, step.verified, step.reason)
    new = find_claim(desk.cache, step.by)
    if new in olds:
        raise Refused(f"Claim {new.short_id} cannot replace itself.")
    changes = [change for old in olds for change in judging.superseded(old, new.id, step.reason)]
    if changes:
        require_current(new)
    desk.concerned.insert(0, new.id)
    return changes


def reworded(
    desk: Desk, olds: list[Claim], fields: dict[str, Any], verified: str, reason: str
) -> list[Change]:
    """Replace `olds` by a claim in the curator's own words. The first of them lends it the rest."""
    earlier, source = judging.content(desk, olds[0])
    same_words = fields.get("text", earlier.text) == earlier.text
    proposed = judging.edited(earlier, fields | {"replaces": []}, None if same_words else _INHERITED)
    source = Source(
        project=source.project, host=source.host, evidence_host=source.evidence_host if same_words else ""
    )
    old_ids = {old.id for old in olds}
    claim = as_claim(
        layout.claim_id(" ".join(sorted(old_ids)), proposed.text), proposed, source, desk.aliases
    )
    is_repeat = all(old.replaced_by == claim.id for old in olds)
    twin = None if is_repeat else known.twin_of(desk.cache, claim, old_ids)
    if twin and any(
        getattr(claim, name) != getattr(twin, name) for name in fields.keys() - {"text", "replaces"}
    ):
        raise Refused(
            f"Claim {twin.short_id} has these words already, and would not take your other options.",
            f"Name it too among the claims to replace, or use --by {twin.short_id}.",
        )
    desk.concerned.insert(0, twin.id if twin else claim.id)
    changes = [
        change for old in olds for change in judging.superseded(old, twin.id if twin else claim.id, reason)
    ]
    if twin or not changes:
        return changes
    judging.require_free_key(desk, claim, old_ids)
    if any(old.rule for old in olds) and not proposed.rule:
        desk.notes.append(
            "The old claim's rule ends with it. To keep a rule, submit a claim that has one and `replaces`."
        )
    return [judging.introduced(desk, claim.id, proposed, source, verified, reason), *changes]


def confirm(desk: Desk, step: Confirm) -> list[Change]:
    changes = []
    for claim in _named(desk, step.claims):
        require_current(claim)
        if claim.disputes:
            raise Conflict(
                f"Claim {claim.short_id} is {claim.reason}.",
                f"Keep it with `curate resolve {claim.short_id}`.",
            )
        change = (
            judging.judged(desk, claim, step.verified, step.reason)
            if step.evidence is None
            else _with_evidence(desk, claim, step)
        )
        if change.cause == "unverified" and claim.state == ACTIVE and not change.claim:
            desk.notes.append(
                f"Claim {claim.short_id} is active already. To renew it, say how with --verified."
            )
        elif change.outcome != "active":
            hints = {
                "unverified": "Say how you verified it with --verified HOW, or give --file and --quote.",
                "broken": "Give evidence that holds with --file and --quote, or supersede it.",
                "expired": "Supersede it with a claim that is valid today.",
            }
            raise Refused(
                f"Claim {claim.short_id} cannot be confirmed: {change.reason}.", hints[change.cause]
            )
        elif change.claim or not _is_confirmed_so(claim, change):
            changes.append(change)
    return changes


def demote(desk: Desk, step: Demote) -> list[Change]:
    claims = _named(desk, step.claims)
    for claim in claims:
        require_current(claim)
        if claim.disputes:
            desk.notes.append(f"Claim {claim.short_id} is contested, so it is UNCONFIRMED already.")
    reason = step.reason or f"demoted by {desk.actor}"
    return [
        Change(subject=f"claim:{claim.id}", outcome="unconfirmed", cause="demoted", reason=reason)
        for claim in claims
        if not claim.disputes and (claim.cause, claim.reason) != ("demoted", reason)
    ]


def archive(desk: Desk, step: Archive) -> list[Change]:
    claims = [claim for claim in _named(desk, step.claims) if claim.state != ARCHIVED]
    for claim in claims:
        require_current(claim)
    return [Change(subject=f"claim:{claim.id}", outcome="archived", reason=step.reason) for claim in claims]


def restore(desk: Desk, step: Restore) -> list[Change]:
    changes = []
    for kind, found in (find(desk.cache, typed, "claim", "submission") for typed in step.claims):
        if kind == "submission":
            changes += reopen(desk, filed(desk.cache, "id = ?", found)[0], step.reason)
            continue
        claim = _named(desk, [found])[0]
        successor = desk.cache.claim(claim.replaced_by)
        if (successor or claim).state == ARCHIVED and claim.cause != "redacted":
            judging.require_free_key(desk, claim, set())
            changes.append(judging.reinstated(desk, claim, step.verified, step.reason))
        else:
            require_current(claim)
    return changes


def recheck(desk: Desk, step: Recheck) -> list[Change]:
    claims = desk.cache.claims_by_id(ruling.claim for ruling in step.rulings)
    return [
        Change(
            subject=f"claim:{claim.id}",
            **{name: value for name, value in ruling if name not in ("claim", "seen")},
        )
        for ruling in step.rulings
        if (claim := claims.get(ruling.claim)) and claim.record == ruling.seen and not claim.disputes
    ]


def require_current(claim: Claim) -> None:
    if claim.cause == "redacted":
        raise Refused(f"Claim {claim.short_id} was redacted for good.")
    if claim.state == ARCHIVED:
        raise Refused(f"Claim {claim.short_id} is archived.", "`curate restore` brings it back.")
    if not claim.is_current:
        successor = claim.replaced_by[:SHORT_ID]
        raise Refused(f"Claim {claim.short_id} is superseded by {successor}.", f"Act on {successor} instead.")


def _named(desk: Desk, typed: list[str]) -> list[Claim]:
    claims = {claim.id: claim for claim in (find_claim(desk.cache, each) for each in typed)}
    desk.concerned += claims
    return list(claims.values())


def _with_evidence(desk: Desk, claim: Claim, step: Confirm) -> Change:
    earlier, source = judging.content(desk, claim)
    proposed = judging.edited(earlier, {"evidence": step.evidence})
    if proposed == earlier:
        return judging.judged(desk, claim, step.verified, step.reason)
    here = source.model_copy(update={"evidence_host": ""})
    return judging.introduced(desk, claim.id, proposed, here, step.verified, step.reason)


def _is_confirmed_so(claim: Claim, change: Change) -> bool:
    """The curator's word counts anew on a later day, since that puts off expiry."""
    how = change.verification.how if change.verification else ""
    today = timestamp(time.time())[:10]
    return (
        claim.state == ACTIVE and claim.verified_how == how and (not how or claim.verified_at[:10] == today)
    )
