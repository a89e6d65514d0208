"""What happened, and who did it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from curator.cache.as_of import Point
from curator.cache.histories import entries
from curator.cache.lookup import SubmissionRow, filed, find_claim
from curator.cache.open import open_cache
from curator.cache.queries import Cache
from curator.model.claim import Claim
from curator.model.masking import masked
from curator.model.record import Entry
from curator.model.summary import headline, particulars
from curator.submit.submission import StoreView, load
from curator.system.location import Store


class LogEntry(NamedTuple):
    """A record, or the arrival of a submission. Its text is masked."""

    id: str
    at: str
    action: str
    actor: str
    host: str
    person: str
    path: str
    changes: list[dict[str, Any]]

    def as_json(self) -> dict[str, Any]:
        return self._asdict()


def log(
    store: Store,
    *,
    claim: str = "",
    actor: str = "",
    host: str = "",
    since: str = "",
    until: str = "",
    limit: int | None = None,
) -> list[LogEntry]:
    """Newest first: what came after the point `since`, up to the point `until`."""
    start = Point(store, since, end_of_day=False) if since else None
    end = Point(store, until) if until else None
    with open_cache(store) as cache:
        about = find_claim(cache, claim) if claim else None
        wanted = (
            (kind, event_id)
            for kind, event_id, at in _newest_first(cache, about, actor, host)
            if not (start and start.had(event_id, at)) and (not end or end.had(event_id, at))
        )
        view = StoreView(store, cache)
        return [
            of_submission(view, filed(cache, "id = ?", event_id)[0])
            if kind == "submission"
            else of_entries(cache, _entries_of(cache, event_id, about))
            for kind, event_id in islice(wanted, limit)
        ]


def of_entries(cache: Cache, group: list[Entry]) -> LogEntry:
    """One record's entries, or some of them."""
    claims = cache.claims_by_id(entry.change.name for entry in group)
    changes = [
        {
            "subject": change.subject,
            "outcome": change.outcome,
            "headline": headline(change),
            "text": claims[change.name].text if change.name in claims else "",
            "details": masked(particulars(change), cache.register("allow")),
        }
        for change in (entry.change for entry in group)
    ]
    first = group[0]
    host, person = masked([first.host, first.person], ())
    return LogEntry(first.record, first.at, first.action, first.actor, host, person, first.path, changes)


def of_submission(view: StoreView, row: SubmissionRow) -> LogEntry:
    text = "" if row.state == "redacted" else load(view, [row])[0].title
    said = f"Submission {row.short_id} arrived" + (f" from {row.origin}" if row.origin else "")
    change = {
        "subject": f"submission:{row.id}",
        "outcome": "pending",
        "headline": said,
        "text": text,
        "details": [],
    }
    host, change = masked([row.host, change], ())
    return LogEntry(row.id, row.submitted_at, "submit", row.actor, host, "", row.path or "", [change])


def _newest_first(cache: Cache, about: Claim | None, actor: str, host: str) -> Iterator[tuple[str, str, str]]:
    records = "SELECT DISTINCT 'record', record, at FROM entries WHERE " + (
        "subject = 'claim:' || ?3" if about else "?3 = ''"
    )
    records += " AND (?1 = '' OR ?1 = json_extract(data, '$.actor'))"
    records += " AND (?2 = '' OR ?2 = json_extract(data, '$.host'))"
    arrivals = "SELECT 'submission', id, submitted_at FROM submissions WHERE " + (
        "id = ?4" if about else "?4 = ''"
    )
    arrivals += " AND ?1 IN ('', actor) AND ?2 IN ('', host)"
    ids = (about.id, about.submission) if about else ("", "")
    return cache.db.execute(f"{records} UNION ALL {arrivals} ORDER BY 3 DESC, 1, 2", (actor, host, *ids))


def _entries_of(cache: Cache, record_id: str, about: Claim | None) -> list[Entry]:
    group = entries(cache, "record = ? ORDER BY rowid", record_id)
    by_subject = {entry.change.subject: entry for entry in group}
    return [by_subject[f"claim:{about.id}"]] if about else list(by_subject.values())
