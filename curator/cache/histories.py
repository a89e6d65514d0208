"""Reads histories from the cache, and folds claims from them."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping

from curator.cache.queries import Cache
from curator.model.claim import Claim
from curator.model.fold import fold_claims
from curator.model.history import History
from curator.model.record import Entry


def histories(cache: Cache, kind: str, names: Iterable[str] | None = None) -> dict[str, list[Entry]]:
    """The histories of the named subjects of one kind, or of all of them."""
    if names is None:
        return _grouped(cache, "subject > ? AND subject < ?", f"{kind}:", f"{kind};")
    subjects = json.dumps([f"{kind}:{name}" for name in names])
    return _grouped(cache, "subject IN (SELECT value FROM json_each(?))", subjects)


def history(cache: Cache, kind: str, name: str) -> list[Entry]:
    return histories(cache, kind, [name]).get(name, [])


def entries(cache: Cache, where: str, *arguments: object) -> list[Entry]:
    return list(each_entry(cache, where, *arguments))


def each_entry(cache: Cache, where: str = "1", *arguments: object) -> Iterator[Entry]:
    rows = cache.db.execute(f"SELECT data FROM entries WHERE {where}", arguments)
    return (Entry.model_validate_json(data) for (data,) in rows)


def _grouped(cache: Cache, where: str, *arguments: object) -> dict[str, list[Entry]]:
    grouped: dict[str, dict[str, Entry]] = defaultdict(dict)
    # Two redactions may each carry a copy of one record; the same copy must win everywhere.
    for entry in entries(cache, f"{where} ORDER BY subject, record, source", *arguments):
        grouped[entry.change.name].setdefault(entry.record, entry)
    return {name: list(by_record.values()) for name, by_record in grouped.items()}


def fold_around(
    cache: Cache,
    claim_ids: Iterable[str],
    aliases: Mapping[str, str],
    cut: Callable[[History], History] = lambda whole: whole,
) -> dict[str, Claim]:
    """Fold these claims and all that are linked to them. `cut` leaves out part of each history."""
    linked = cache.column(
        """WITH RECURSIVE near (subject) AS (
            SELECT 'claim:' || value FROM json_each(?)
            UNION SELECT other FROM links JOIN near ON one = subject
        ) SELECT substr(subject, 7) FROM near WHERE subject LIKE 'claim:%'""",
        json.dumps(list(claim_ids)),
    )
    claims = {name: kept for name, whole in histories(cache, "claim", linked).items() if (kept := cut(whole))}
    sources = {e.change.source.submission for each in claims.values() for e in each if e.change.source}
    # A submission that was decided once cannot be in dispute.
    decided_twice = cache.column(
        """SELECT value FROM json_each(?)
        WHERE (SELECT count(*) FROM entries WHERE subject = 'submission:' || value) > 1""",
        json.dumps(list(sources)),
    )
    submissions = {name: cut(whole) for name, whole in histories(cache, "submission", decided_twice).items()}
    return fold_claims(claims, submissions, aliases)
