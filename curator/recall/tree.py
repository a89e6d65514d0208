"""The tree that a commit has, beside the tree that its records call for.

Every write commits the difference, so a new record, a merge and a repair are one operation.
"""

from __future__ import annotations

import hashlib
from typing import NamedTuple

from curator.recall.cache import Cache


def object_id(hash_name: str, kind: bytes, data: bytes) -> str:
    return hashlib.new(hash_name, b"%b %d\0%b" % (kind, len(data), data)).hexdigest()


class Astray(NamedTuple):
    path: str
    have: str | None
    want: str | None


class Tree:
    def __init__(self, cache: Cache, hash_name: str) -> None:
        self._db = cache.db
        self.hash_name = hash_name
        self.contents: dict[str, bytes] = {}  # Of wanted blobs that git may not have yet.

    def keep(self, data: bytes) -> str:
        blob = object_id(self.hash_name, b"blob", data)
        self.contents[blob] = data
        return blob

    def want(self, path: str, blob: str | None) -> None:
        self._set("want", path, blob)

    def have(self, path: str, blob: str | None) -> None:
        self._set("have", path, blob)

    def astray(self) -> list[Astray]:
        rows = self._db.execute("SELECT * FROM files WHERE have IS NOT want ORDER BY path")
        return [Astray(*row) for row in rows]

    def _set(self, column: str, path: str, blob: str | None) -> None:
        self._db.execute(
            f"INSERT INTO files (path, {column}) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET {column} = ?2",
            [path, blob],
        )
        if blob is None:
            self._db.execute("DELETE FROM files WHERE path = ? AND have IS NULL AND want IS NULL", [path])
