"""Decides which claims are worth putting before an agent unasked. Hooks load this module."""

from __future__ import annotations

from math import log

from curator.recall import ranking
from curator.recall.ranking import Query, shelf_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from curator.memory.claim import Claim
    from curator.recall.cache import Cache
    from curator.recall.ranking import Hit

MOST_CLAIMS = 5
# The score that a claim must reach. Words match by chance more often in a large store or a long prompt.
BAR = 1.0
BAR_CLAIMS = 30
BAR_PER_LOG_CLAIMS = 0.5
BAR_PER_LOG_INFORMATION = 0.8
BAR_PER_RIVAL = 0.3
RIVAL = 3
MANY = 3
COVERAGE_BONUS = 1.0
SHARE_OF_BEST = 0.75


def relevant_claims(cache: Cache, prompt: str, audiences: tuple[str, ...]) -> list[Claim]:
    """Current claims of tier 1 and 2 for these audiences, best first. Often none."""
    query = Query(cache, prompt, map(shelf_of, audiences))
    claims = [hit.claim(cache) for hit in relevant_hits(query, query.hits(MOST_CLAIMS))]
    return [claim for claim in claims if claim.audience in audiences]


def relevant_hits(query: Query, hits: list[Hit]) -> list[Hit]:
    length = sum(query.shares.values())
    bar = BAR + BAR_PER_LOG_CLAIMS * log(BAR_CLAIMS + query.size) + BAR_PER_LOG_INFORMATION * log(1 + length)
    # Claims that match the same words are not each other's rivals: a subject may well have many.
    rivals = sorted({hit.matched: hit.score for hit in reversed(hits)}.values(), reverse=True)
    bar += BAR_PER_RIVAL * (rivals[RIVAL] if len(rivals) > RIVAL else 0)

    def passes(hit: Hit) -> bool:
        shares = [query.shares[term] for term in hit.matched]
        telling = hit.aliased or max(shares, default=0) > ranking.EVERYDAY_WORD or len(shares) >= MANY
        return telling and hit.score + COVERAGE_BONUS * sum(shares) / length >= bar

    passed = list(filter(passes, hits))
    return [hit for hit in passed if hit.score >= SHARE_OF_BEST * passed[0].score][:MOST_CLAIMS]
