"""The claims that an agent should know before its first prompt. Hooks load this module."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from curator.memory.claim import Claim
    from curator.recall.cache import Cache

PINNED = "tier = 1"
STANDING = "tier = 2 AND kind IN ('decision', 'preference')"


def count(cache: Cache, group: str, audiences: tuple[str, ...]) -> int:
    return int(cache.value(f"SELECT count(*) {_members(group, audiences)}", *audiences))


def in_rotation(
    cache: Cache, group: str, audiences: tuple[str, ...], after: str, limit: int
) -> Iterator[str]:
    """Ids in order, starting behind `after` and going round once."""
    query = f"SELECT id {_members(group, audiences)} AND id {{}} ? ORDER BY id LIMIT ?"
    ids = cache.column(query.format(">"), *audiences, after, limit)
    yield from ids
    if after and len(ids) < limit:
        yield from cache.column(query.format("<="), *audiences, after, limit - len(ids))


def _members(group: str, audiences: tuple[str, ...]) -> str:
    places = ", ".join("?" * len(audiences))
    return f"FROM claims INDEXED BY claims_by_tier WHERE current AND {group} AND audience IN ({places})"
