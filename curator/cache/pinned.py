"""The claims that an agent should know before its first prompt. Hooks load this module."""

from __future__ import annotations

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from curator.cache.queries import Cache
    from curator.model.claim import Claim

# Each is a tier and its kinds.
PINNED = (1, ("decision", "fact", "pitfall", "preference"))
STANDING = (2, ("decision", "preference"))
_PAGE = 16


class Group:
    """The current claims of one tier and some kinds, for some audiences."""

    def __init__(self, cache: Cache, group: tuple[int, tuple[str, ...]], audiences: tuple[str, ...]) -> None:
        self._cache = cache
        self.tier, kinds = group
        self._arguments = (self.tier, json.dumps(audiences), json.dumps(kinds))
        self.size = int(cache.value(f"SELECT count(*) {_MEMBERS}", *self._arguments))

    def pages(self, after: str) -> Iterator[list[Claim]]:
        """All of them by id, a few at a time, starting behind the id `after` and going round once."""
        for start, end in ((after, "~"), ("", after)) if self.size else ():
            while start != end and (page := self._page(start, end)):
                yield page
                start = page[-1].id

    def _page(self, start: str, end: str) -> list[Claim]:
        ids = f"SELECT number {_MEMBERS} AND id > ? AND id <= ? ORDER BY id LIMIT {_PAGE}"
        return self._cache.claims(f"number IN ({ids}) ORDER BY id", *self._arguments, start, end)


_MEMBERS = """FROM claims INDEXED BY claims_by_tier WHERE current AND tier = ?
    AND audience IN (SELECT value FROM json_each(?)) AND kind IN (SELECT value FROM json_each(?))"""
