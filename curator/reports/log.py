"""What happened, and who did it."""

from itertools import islice
from typing import Any, NamedTuple

from curator.cache.as_of import Point
from curator.cache.lookup import find_claim
from curator.cache.open import open_cache
from curator.cache.queries import Cache
from curator.cache.records import entries_of, newest_first
from curator.cache.submissions import SubmissionRow, submission_row
from curator.model.claim import Claim
from curator.model.masking import masked
from curator.model.record import Change, Entry
from curator.model.summary import headline, particulars
from curator.model.text import one_line
from curator.submit.submission import StoreView, load
from curator.system.location import Store


class LoggedChange(NamedTuple):
    subject: str
    outcome: str
    headline: str
    text: str  # Of the claim or submission.
    details: list[str]  # All its particulars, in words. They include the next two.
    reason: str = ""
    verified: str = ""  # The curator's word on how it was verified.

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if name not in ("reason", "verified")}


class LogEntry(NamedTuple):
    """A record, or the arrival of a submission. Its text is masked."""

    id: str
    at: str
    action: str
    actor: str
    host: str
    person: str
    path: str
    changes: list[LoggedChange]

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"changes": [change.as_json() for change in self.changes]}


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
            for kind, event_id, at in newest_first(cache, about, actor, host)
            if not (start and start.had(event_id, at)) and (not end or end.had(event_id, at))
        )
        view = StoreView(store, cache)
        return [
            of_submission(view, row)
            if kind == "submission" and (row := submission_row(cache, event_id))
            else of_entries(cache, _entries_of(cache, event_id, about))
            for kind, event_id in islice(wanted, limit)
        ]


def of_entries(cache: Cache, group: list[Entry]) -> LogEntry:
    """One record's entries, or some of them."""
    claims = cache.claims_by_id(entry.change.name for entry in group)
    changes = [_change(cache, entry.change, claims.get(entry.change.name)) for entry in group]
    first = group[0]
    host, person = masked([first.host, first.person], ())
    return LogEntry(first.record, first.at, first.action, first.actor, host, person, first.path, changes)


def _change(cache: Cache, change: Change, claim: Claim | None) -> LoggedChange:
    how = change.verification.how if change.verification else ""
    words = masked([particulars(change), one_line(change.reason), one_line(how)], cache.allowed)
    return LoggedChange(change.subject, change.outcome, headline(change), claim.text if claim else "", *words)


def of_submission(view: StoreView, row: SubmissionRow) -> LogEntry:
    text = "" if row.state == "redacted" else load(view, [row])[0].title
    said = f"Submission {row.short_id} arrived" + (f" from {row.origin}" if row.origin else "")
    host, said = masked([row.host, said], ())
    change = LoggedChange(f"submission:{row.id}", "pending", said, text, [])
    return LogEntry(row.id, row.submitted_at, "submit", row.actor, host, "", row.path or "", [change])


def _entries_of(cache: Cache, record_id: str, about: Claim | None) -> list[Entry]:
    by_subject = {entry.change.subject: entry for entry in entries_of(cache, record_id)}
    return [by_subject[f"claim:{about.id}"]] if about else list(by_subject.values())
