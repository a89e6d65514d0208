"""The full-text index of claims. Hooks load this module, so it imports little."""

from __future__ import annotations

from curator.recall.words import words

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

    from curator.memory.claim import Claim
    from curator.recall.cache import Cache

SCHEMA = """
CREATE VIRTUAL TABLE fulltext USING fts5(head, rest, tokenize = 'porter ascii', columnsize = 0);
"""


def update(db: sqlite3.Connection, changes: list[tuple[int, Claim | None, Claim | None]]) -> None:
    """Follow these changes, each (number, before, after), inside the writer's transaction."""
    db.executemany("DELETE FROM fulltext WHERE rowid = ?", [(number,) for number, old, _ in changes if old])
    rows = sorted((number, *_columns(new)) for number, _, new in changes if new)
    db.executemany("INSERT INTO fulltext (rowid, head, rest) VALUES (?, ?, ?)", rows)


def _columns(claim: Claim) -> tuple[str, str]:
    head = " ".join([claim.text, claim.when, *claim.aliases])
    return " ".join(words(head)), " ".join(words(f"{claim.topic} {claim.detail}"))


def candidates(cache: Cache, text: str, limit: int) -> list[Claim]:
    """Current claims that share the text's rarer words, best first."""
    scores: dict[int, float] = {}
    for word in list(dict.fromkeys(words(text)))[:60]:
        rows = cache.column("SELECT rowid FROM fulltext(?) LIMIT 300", f'"{word}"')
        for number in rows:
            scores[number] = scores.get(number, 0) + 1 / len(rows) ** 0.3
    best = sorted(scores, key=scores.__getitem__, reverse=True)[: limit * 3]
    return [claim for number in best for claim in cache.claims("number = ? AND current", number)][:limit]
