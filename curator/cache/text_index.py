"""Keeps the full-text index of claims. `ranking` reads it."""

from __future__ import annotations

from collections import Counter, defaultdict

from curator.language.terms import Names, Terms
from curator.search.rank import ALL_CLAIMS, RETIRED, Query, Shelves, shelf_of, shelf_token

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

    from curator.cache.queries import Cache
    from curator.model.claim import Claim

SCHEMA = """
-- Terms, already cut and stemmed. `head` is the claim's text in order, `cues` its aliases, `near` its topic,
-- condition, key and whole names, `rest` the terms that it has only in its detail or inside of names, `minor`
-- function words and its shelf.
CREATE VIRTUAL TABLE fulltext USING fts5(
    head, cues, near, rest, minor, tokenize = "ascii tokenchars '_'", detail = none, columnsize = 0
);

-- How many claims on each shelf hold each term. FTS5 could tell only by walking all of them.
CREATE TABLE terms (term TEXT, shelf INTEGER, claims INTEGER, PRIMARY KEY (term, shelf)) WITHOUT ROWID;
"""


def update(db: sqlite3.Connection, changes: list[tuple[int, Claim | None, Claim | None]]) -> None:
    """Follow these changes, each (number, before, after), inside the writer's transaction."""
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    removed, added = [], []
    for number, before, after in changes:
        if before and after and _indexed(before) == _indexed(after):
            continue
        if before:
            # What was stored, since another version of Python may cut the same text differently.
            for columns in db.execute("SELECT * FROM fulltext WHERE rowid = ?", [number]):
                counts[_shelf(before)].subtract(_counted(columns))
            removed.append((number,))
        if after:
            columns = _columns(after)
            counts[_shelf(after)].update(_counted(columns))
            added.append((number, *columns))
    db.executemany("DELETE FROM fulltext WHERE rowid = ?", removed)
    # FTS5 writes a new segment whenever a rowid is lower than the one before.
    db.executemany(
        "INSERT INTO fulltext (rowid, head, cues, near, rest, minor) VALUES (?, ?, ?, ?, ?, ?)",
        sorted(added),
    )
    _add_counts(db, [(term, shelf, n) for shelf in counts for term, n in counts[shelf].items() if n])


def candidates(cache: Cache, text: str, limit: int) -> list[Claim]:
    """Current claims of any project that share the text's rarer words, best first."""
    hits = Query(text, Shelves(cache, [RETIRED], all_but=True)).hits(limit)
    return [hit.claim(cache) for hit in hits[:limit]]


def _indexed(claim: Claim) -> tuple[object, ...]:
    return (_shelf(claim), claim.text, list(claim.aliases), claim.topic, claim.when, claim.key, claim.detail)


def _shelf(claim: Claim) -> int:
    return shelf_of(claim.audience, on_request=claim.tier == 3) if claim.is_current else RETIRED


def _columns(claim: Claim) -> tuple[str, ...]:
    text, names, detail = Terms(claim.text), Names(claim.text), Terms(claim.detail)
    near = Terms(f"{'' if claim.topic == 'general' else claim.topic} {claim.when} {claim.key}")
    aliases = [Terms(alias) for alias in claim.aliases]
    fields = (text, near, detail, *aliases)
    outright = set(text.main).difference(names.inner).union(*(alias.main for alias in aliases))
    rest = {*names.inner, *detail.main}.union(*(each.parts for each in fields)) - outright
    minor = {term for each in fields for term in each.minor}
    return (
        " ".join(text.main),
        " , ".join(" ".join(alias.main) for alias in aliases),
        " ".join(near.main + names.whole),
        " ".join(sorted(rest)),
        " ".join([*sorted(minor), shelf_token(_shelf(claim))]),
    )


def _counted(columns: tuple[str, ...]) -> set[str]:
    """Every claim also counts towards ALL_CLAIMS. Minor terms are not counted."""
    return {ALL_CLAIMS, *" ".join(columns[:-1]).replace(",", "").split()}


def _add_counts(db: sqlite3.Connection, rows: list[tuple[str, int, int]]) -> None:
    db.executemany(
        "INSERT INTO terms VALUES (?1, ?2, ?3) ON CONFLICT (term, shelf) DO UPDATE SET claims = claims + ?3",
        rows,
    )
    emptied = [(term, shelf) for term, shelf, change in rows if change < 0]
    db.executemany("DELETE FROM terms WHERE term = ? AND shelf = ? AND claims <= 0", emptied)
