"""Reads the cache. Hooks load this module, so it imports little."""

from __future__ import annotations

import json
import sqlite3

from curator.model.claim import Claim

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

# Raise the number with any change to the tables or to what fills them.
CACHE_FILE = "cache-3.sqlite"


class Cache:
    """One consistent view of memory. Get it from `curator.store.snapshot.open_cache`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def __enter__(self) -> Cache:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    def value(self, query: str, *arguments: object) -> Any:
        row = self.db.execute(query, arguments).fetchone()
        return row[0] if row else None

    def column(self, query: str, *arguments: object) -> list[Any]:
        return [row[0] for row in self.db.execute(query, arguments)]

    @property
    def commit(self) -> str:
        return str(self.value("SELECT value FROM meta WHERE name = 'commit'") or "")

    def claims(self, where: str = "current", *arguments: object) -> list[Claim]:
        """`where` is SQL of our own, and may end with ORDER BY or LIMIT; users' text goes in `arguments`."""
        rows = self.db.execute(f"SELECT data FROM claims WHERE {where}", arguments)
        claims: list[Claim] = []
        while batch := rows.fetchmany(1000):  # Parsed together, they share the names of their fields.
            claims += (Claim(**fields) for fields in json.loads(f"[{','.join(data for (data,) in batch)}]"))
        return claims

    def claims_by_id(self, ids: Iterable[str]) -> dict[str, Claim]:
        found = self.claims("id IN (SELECT value FROM json_each(?))", json.dumps(list(ids)))
        return {claim.id: claim for claim in found}

    def claim(self, claim_id: str) -> Claim | None:
        return next(iter(self.claims("id = ?", claim_id)), None)

    def replacement(self, claim: Claim) -> Claim | None:
        """The current claim at the end of the chain of replacements, if there is one."""
        seen = set()
        found: Claim | None = claim
        while found and not found.is_current and found.id not in seen:
            seen.add(found.id)
            found = self.claim(found.replaced_by)
        return found if found and found.is_current else None

    def register(self, kind: str) -> dict[str, str]:
        """`role`: actor to role. `alias`: project to project. `allow`, `dismiss`: the names that are set."""
        return dict(
            self.db.execute("SELECT name, value FROM registers WHERE kind = ? AND value != ''", [kind])
        )

    def project_name(self, name: str) -> str:
        """The name under which a project's claims are kept."""
        return str(self.value("SELECT value FROM registers WHERE kind = 'alias' AND name = ?", name) or name)

    def pending_count(self) -> int:
        return int(self.value("SELECT count(*) FROM submissions WHERE state = 'pending'"))

    def conflict_count(self) -> int:
        disputes = {dispute for claim in self.claims("contested") for dispute in claim.disputes}
        return len(disputes) + int(self.value("SELECT count(*) FROM registers WHERE rivals != ''"))
