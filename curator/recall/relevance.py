"""Decides which claims are worth putting before an agent unasked. Hooks load this module."""

from __future__ import annotations

from math import pow

from curator.recall.ranking import PRIOR_CLAIMS, Query, Shelves, shelf_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from curator.memory.claim import Claim
    from curator.recall.cache import Cache
    from curator.recall.ranking import Hit

MOST_CLAIMS = 5
# So many everyday words in common are no longer chance.
MANY_WORDS = 3

# The score that a hit must reach. A lower BAR shows more claims, both right and wrong.
# These figures are fitted to the development cases in benchmarks/.
BAR = 5.9
SIZE_POWER = 0.18
LENGTH_POWER = 0.3
USUAL_LENGTH = 6
CHATTER = 0.3
# A further claim must also come this near the best, or pass the bar by this factor on other words.
SHARE_OF_BEST = 0.7
OTHER_SUBJECT = 1.4


def relevant_claims(cache: Cache, prompt: str, audiences: tuple[str, ...]) -> list[Claim]:
    """Current claims of tier 1 and 2 for these audiences, best first. Often none."""
    query = Query(cache, prompt, Shelves(map(shelf_of, audiences)))
    hits = [hit for hit in query.hits(MOST_CLAIMS) if _is_telling(hit, query)]
    claims = [hit.claim(cache) for hit in _chosen(hits, _bar(query))[:MOST_CLAIMS]] if hits else []
    return [claim for claim in claims if claim.audience in audiences]  # Two names may share a shelf.


def _is_telling(hit: Hit, query: Query) -> bool:
    everyday = all(query.meanings[term].is_everyday for term in hit.matched)
    return hit.aliased or not everyday or len(hit.matched) >= MANY_WORDS


def _bar(query: Query) -> float:
    """Words match by chance more often in a large store, and in a long or chatty prompt."""
    meanings = query.meanings.values()
    size = max((query.size / PRIOR_CLAIMS + 1) / 2, 1)
    length = max(sum(meaning.weight for meaning in meanings) / USUAL_LENGTH, 1)
    chatter = sum(meaning.is_everyday for meaning in meanings) / len(meanings)
    return BAR * pow(size, SIZE_POWER) * pow(length, LENGTH_POWER) * (1 + CHATTER * (chatter - 0.5))


def _chosen(hits: list[Hit], bar: float) -> list[Hit]:
    chosen: list[Hit] = []
    for hit in hits:
        is_other_subject = all(hit.matched.isdisjoint(other.matched) for other in chosen)
        is_near_best = hit.score >= max(bar, SHARE_OF_BEST * hits[0].score)
        if is_near_best or (is_other_subject and hit.score >= OTHER_SUBJECT * bar):
            chosen.append(hit)
    return chosen
