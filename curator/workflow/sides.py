"""The sides of each conflict, each with the step that keeps it."""

from __future__ import annotations

from typing import Any, NamedTuple

from curator.machine.location import Store
from curator.memory.claim import Claim
from curator.memory.history import heads, latest
from curator.memory.masking import masked, masked_claim
from curator.memory.plan import Alias, Archive, Resolve, SetRoles, Step
from curator.memory.record import Entry
from curator.recall.cache import Cache
from curator.recall.entries import history
from curator.store.snapshot import open_cache
from curator.workflow.items import as_claim
from curator.workflow.status import conflicts


class Side(NamedTuple):
    """`name` tells it from the conflict's other sides. It shows a `claim`, or else `words`."""

    name: str
    step: Step
    claim: Claim | None = None
    words: str = ""
    actor: str = ""
    host: str = ""
    at: str = ""


class Dispute(NamedTuple):
    name: str
    kind: str
    description: str
    sides: list[Side]
    replaced: Claim | None  # The claim that rivals both replace.


def disputes(store: Store, page: slice | None = None, *, named: str = "") -> list[Dispute]:
    with open_cache(store) as cache:
        found = [each for each in conflicts(cache) if named in ("", each["name"])]
        return [_dispute(cache, each) for each in found[page or slice(None)]]


def _dispute(cache: Cache, conflict: dict[str, Any]) -> Dispute:
    kind, _, subject = conflict["name"].partition(":")
    claims = [Claim(**fields) for fields in conflict["claims"]]
    sides = [
        Side(
            claim.id, Resolve(keep=claim.id), claim, "", claim.decided_by, claim.decided_on, claim.decided_at
        )
        for claim in claims
    ]
    match kind:
        case "content":
            sides = _versions(cache, claims[0])
        case "submission":
            sides += _rejections(cache, subject)
        case "missing":
            sides.append(Side("archive", Archive(claims=[subject]), words="Withdraw it from memory."))
        case "role" | "alias":
            sides = _values(cache, kind, subject)
    replaced = cache.claim(subject) if kind == "rivals" else None
    return Dispute(conflict["name"], kind, conflict["description"], sides, replaced)


def _side(entry: Entry, step: Step, claim: Claim | None = None, words: str = "") -> Side:
    words, host = masked([words, entry.host], ())
    return Side(entry.record, step, claim, words, entry.actor, host, entry.at)


def _versions(cache: Cache, claim: Claim) -> list[Side]:
    whole, sides = history(cache, "claim", claim.id), []
    for entry in latest(whole, [each for each in whole if each.change.claim]):
        if (content := entry.change.claim) and entry.change.source:
            version = as_claim(claim.id, content, entry.change.source, cache.register("alias"))
            step = Resolve(keep=claim.id, claim=content.model_dump(mode="json", exclude={"replaces"}))
            sides.append(_side(entry, step, masked_claim(version, cache.register("allow"))))
    return sides


def _rejections(cache: Cache, submission_id: str) -> list[Side]:
    said = {"rejected": "Rejected", "corrected": "Closed by a correction"}
    return [
        _side(
            head,
            Resolve(keep=submission_id),
            words=": ".join(filter(None, [said[head.change.outcome], head.change.reason])),
        )
        for head in heads(history(cache, "submission", submission_id))
        if head.change.outcome in said
    ]


def _values(cache: Cache, kind: str, name: str) -> list[Side]:
    sides = []
    for value, head in {head.change.outcome: head for head in heads(history(cache, kind, name))}.items():
        if kind == "role":
            words = f"{name} has the {value} role." if value else f"{name} is no actor."
            sides.append(_side(head, SetRoles.model_validate({"roles": {name: value}}), words=words))
        else:
            words = f"{name} is the same project as {value}." if value else f"{name} is a project of its own."
            sides.append(_side(head, Alias(project=name, of=value), words=words))
    return sides
