"""Finds the claims that a claim may repeat or contradict."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from curator.cache.queries import Cache
from curator.cache.text_index import RETIRED, Shelves, claims_by_number
from curator.language.likeness import CONTRADICTION, Wording, compare
from curator.model.claim import OWN_SCOPES, Claim
from curator.search.rank import Query
from curator.search.semantic import cosines
from curator.system.location import Store

_CANDIDATES = 40
_CLOSE_IN_MEANING = 0.8
_RARE_WORDS = 3
_NEIGHBOURS = 3
_MOST_WIDE_CLAIMS = 20


class Related(NamedTuple):
    claim: Claim
    relation: str
    why: str

    def as_json(self) -> dict[str, str]:
        about = {name: getattr(self.claim, name) for name in ("id", "text", "state", "reason", "doubt")}
        return about | {"relation": self.relation, "why": self.why}


def pair_name(one: Claim, other: Claim) -> str:
    """What `dismiss` calls the pair; the same on every machine."""
    return "-".join(["pair", *sorted((one.short_id, other.short_id))])


def apply_together(one: Claim, other: Claim) -> bool:
    if one.scope in OWN_SCOPES and other.scope in OWN_SCOPES and one.person != other.person:
        return False
    if one.when and other.when and one.when != other.when:
        return False
    return one.scope != other.scope or one.audience == other.audience


def related(cache: Cache, claim: Claim, limit: int = 3, *, store: Store | None = None) -> list[Related]:
    """The claims that it may repeat or contradict, the latter first.

    With `store`, the embedding model is asked too, if it is installed."""
    hits = Query(claim.text, Shelves([cache], [RETIRED], all_but=True)).hits(_CANDIDATES)[:_CANDIDATES]
    candidates = [(other, 0.0) for other in claims_by_number([cache], [hit.number for hit in hits])]
    if store is not None:
        close = cosines(store, cache, claim.text, limit=_CANDIDATES // 4)
        claims = cache.claims_by_id(list(close))
        candidates += [(claims[each], cosine) for each, cosine in close.items() if each in claims]
    wording, dismissed = Wording(claim.text), cache.dismissed
    found: dict[str, Related] = {}
    for other, closeness in candidates:
        if other.id == claim.id or other.id in found or not apply_together(claim, other):
            continue
        relation = compare(wording, Wording(other.text), close_in_meaning=closeness >= _CLOSE_IN_MEANING)
        if relation and pair_name(claim, other) not in dismissed:
            found[other.id] = Related(other, *relation)
    return sorted(found.values(), key=lambda each: each.relation != CONTRADICTION)[:limit]


def related_pairs(claims: list[Claim]) -> Iterator[tuple[Claim, Related]]:
    """The pairs of claims that may repeat or contradict each other.

    Each claim is compared with a few others only: its neighbours among those that share a rare word.
    """
    wordings = [Wording(claim.text) for claim in claims]
    compared: list[list[int]] = [[] for _ in claims]  # One set of all pairs would take far more memory.
    for group in _groups(claims, wordings):
        group.sort(key=lambda number: (wordings[number].words, claims[number].id))
        for at, one in enumerate(group):
            for other in group[at + 1 : at + 1 + _NEIGHBOURS]:
                if other not in compared[one] and apply_together(claims[one], claims[other]):
                    compared[one].append(other)
                    if relation := compare(wordings[one], wordings[other]):
                        yield claims[one], Related(claims[other], *relation)


def _groups(claims: list[Claim], wordings: list[Wording]) -> Iterator[list[int]]:
    """Positions of claims with a rare word, or their two rarest, in common; a project at a time."""
    counts = Counter(word for wording in wordings for word in wording.bag)
    blocks: dict[tuple[str, ...], dict[str, list[int]]] = {}
    for number, (claim, wording) in enumerate(zip(claims, wordings, strict=True)):
        rare = [word for _, word in sorted((counts[word], word) for word in wording.bag if counts[word] > 1)]
        project = claim.project if claim.scope == "project" else ""
        for key in {*((word,) for word in rare[:_RARE_WORDS]), tuple(rare[:2])} if rare else ():
            blocks.setdefault(key, {}).setdefault(project, []).append(number)
    for _, by_project in sorted(blocks.items()):
        wide = by_project.get("", [])
        for project, numbers in by_project.items():
            yield numbers + wide[:_MOST_WIDE_CLAIMS] if project else list(numbers)
