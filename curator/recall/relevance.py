"""Decides which claims are worth putting before an agent unasked. Hooks load this module."""

from __future__ import annotations

from math import log

from curator.recall.ranking import PRIOR_CLAIMS, Query, Shelves, shelf_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from curator.memory.claim import Claim
    from curator.recall.cache import Cache
    from curator.recall.ranking import Hit

MOST_CLAIMS = 5
# So many everyday words in common are no longer chance.
MANY_WORDS = 3

# A hit's strength must reach the bar. The weights are those of a logistic regression on the development
# cases in benchmarks/, rounded. A lower BAR shows more claims, both right and wrong.
BAR = 9.2
PER_LOG_SCORE = 5.5
PER_SHARE_OF_BEST = 2.6
PER_LOG_LOOKALIKES = 0.3
PER_LOG_CLAIMS = 0.73
PER_LOG_LENGTH = 1.1
PER_TELLING_SHARE = 1.3


def relevant_claims(cache: Cache, prompt: str, audiences: tuple[str, ...]) -> list[Claim]:
    """Current claims of tier 1 and 2 for these audiences, best first. Often none."""
    query = Query(cache, prompt, Shelves(map(shelf_of, audiences)))
    hits = query.hits(MOST_CLAIMS)
    if not hits:
        return []
    bar = _bar(query)
    passed = [hit for hit in hits if _is_telling(hit, query) and _strength(hit, hits) >= bar]
    claims = [hit.claim(cache) for hit in passed[:MOST_CLAIMS]]
    return [claim for claim in claims if claim.audience in audiences]  # Two names may share a shelf.


def _is_telling(hit: Hit, query: Query) -> bool:
    everyday = all(query.meanings[term].is_everyday for term in hit.matched)
    return hit.aliased or not everyday or len(hit.matched) >= MANY_WORDS


def _strength(hit: Hit, hits: list[Hit]) -> float:
    lookalikes = sum(other.matched >= hit.matched for other in hits)
    return (
        PER_LOG_SCORE * log(1 + hit.score)
        + PER_SHARE_OF_BEST * hit.score / hits[0].score
        - PER_LOG_LOOKALIKES * log(lookalikes)
    )


def _bar(query: Query) -> float:
    """Words match by chance more often in a large store, and in a long or chatty prompt."""
    meanings = query.meanings.values()
    return (
        BAR
        + PER_LOG_CLAIMS * log(max(query.size, PRIOR_CLAIMS))
        + PER_LOG_LENGTH * log(1 + sum(meaning.weight for meaning in meanings))
        - PER_TELLING_SHARE * sum(not meaning.is_everyday for meaning in meanings) / len(meanings)
    )
