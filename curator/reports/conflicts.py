"""The sides of each conflict, each with the step that keeps it."""

from __future__ import annotations

from typing import Any, NamedTuple

from curator.cache.histories import history
from curator.cache.open import open_cache
from curator.cache.queries import Cache
from curator.model.claim import Claim
from curator.model.history import heads, latest
from curator.model.layout import claim_id
from curator.model.masking import masked, masked_claim
from curator.model.plan import Alias, Archive, Resolve, SetRoles, Step
from curator.model.record import Entry
from curator.reports.status import conflicts
from curator.submit.submission import as_claim
from curator.system.location import Store


class Side(NamedTuple):
    """`name` tells it from the conflict's other sides. It shows `claims`, or else `words`."""

    name: str
    step: Step
    claims: list[Claim]
    words: str
    actor: str = ""
    host: str = ""
    at: str = ""


class Dispute(NamedTuple):
    name: str
    kind: str
    description: str
    sides: list[Side]
    replaced: Claim | None  # The claim that rivals both replace.


def disputes(store: Store, *, named: str = "", limit: int | None = None) -> list[Dispute]:
    with open_cache(store) as cache:
        found = [each for each in conflicts(cache) if named in ("", each["name"])]
        return [_dispute(cache, each) for each in found[:limit]]


def _dispute(cache: Cache, conflict: dict[str, Any]) -> Dispute:
    kind, _, subject = conflict["name"].partition(":")
    claims = [Claim(**fields) for fields in conflict["claims"]]
    match kind:
        case "content":
            sides = _versions(cache, claims[0])
        case "submission":
            sides = _outcomes(cache, subject, claims)
        case "missing":
            withdrawal = Side("archive", Archive(claims=[subject]), [], "Withdraw it from memory.")
            sides = [_keeping(claims[0]), withdrawal]
        case "role" | "alias":
            sides = _values(cache, kind, subject)
        case _:
            sides = [_keeping(claim) for claim in claims]
    replaced = cache.claim(subject) if kind == "rivals" else None
    description = masked(conflict["description"], cache.register("allow"))
    return Dispute(conflict["name"], kind, description, sides, replaced)


def _keeping(claim: Claim) -> Side:
    host = masked(claim.decided_on, ())
    return Side(claim.id, Resolve(keep=claim.id), [claim], "", claim.decided_by, host, claim.decided_at)


def _side(entry: Entry, step: Step, claims: list[Claim], words: str = "") -> Side:
    words, host = masked([words, entry.host], ())
    return Side(entry.record, step, claims, words, entry.actor, host, entry.at)


def _versions(cache: Cache, claim: Claim) -> list[Side]:
    whole, sides = history(cache, "claim", claim.id), []
    for entry in latest(whole, [each for each in whole if each.change.claim]):
        if (content := entry.change.claim) and entry.change.source:
            version = as_claim(claim.id, content, entry.change.source, cache.register("alias"))
            step = Resolve(keep=claim.id, claim=content.model_dump(mode="json", exclude={"replaces"}))
            sides.append(_side(entry, step, [masked_claim(version, cache.register("allow"))]))
    return sides


def _outcomes(cache: Cache, submission_id: str, contested: list[Claim]) -> list[Side]:
    """Claims that were promoted together are kept together, so they are one side."""
    refusals = {"rejected": "Rejected", "corrected": "Closed by a correction"}
    sides = []
    for head in heads(history(cache, "submission", submission_id)):
        change = head.change
        if change.outcome in refusals:
            words = ": ".join(filter(None, [refusals[change.outcome], change.reason]))
            sides.append(_side(head, Resolve(keep=submission_id), [], words))
        elif taken := [each for each in contested if claim_id(submission_id, each.text) in change.claims]:
            sides.append(_side(head, Resolve(keep=taken[0].id), taken))
        else:
            without = Archive(claims=[each.id for each in contested])
            sides.append(_side(head, without, [], "Left out of memory."))
    return sorted(sides, key=lambda side: not side.claims)


def _values(cache: Cache, kind: str, name: str) -> list[Side]:
    sides = []
    for value, head in {head.change.outcome: head for head in heads(history(cache, kind, name))}.items():
        if kind == "role":
            words = f"{name} has the {value} role." if value else f"{name} is no actor."
            sides.append(_side(head, SetRoles.model_validate({"roles": {name: value}}), [], words))
        else:
            words = f"{name} is the same project as {value}." if value else f"{name} is a project of its own."
            sides.append(_side(head, Alias(project=name, of=value), [], words))
    return sides
