"""The pending submissions: which ones a filter chooses, and a summary of each."""

from typing import Any, NamedTuple

from curator.cache.listing import ProjectFilter
from curator.cache.submissions import SubmissionRow, submissions_in
from curator.submit.dropped_files import DroppedFile, reading
from curator.submit.submission import StoredSubmission, StoreView, load
from curator.system.location import Store


class InboxFilter(NamedTuple):
    """`source` is an importer's name or an actor. `project` is a checkout, a name or the end of a name."""

    source: str = ""
    kind: str = ""
    project: str = ""


class Pending(NamedTuple):
    items: list[StoredSubmission]  # Oldest first. Each is parsed only when it is looked at.
    faulty: list[DroppedFile]
    problems: list[str]  # The stores that could not be read.


class SubmissionSummary(NamedTuple):
    """A submission in a list. Its text is masked."""

    id: str
    title: str
    state: str
    path: str
    submitted_at: str
    actor: str
    source: str
    host: str
    project: str
    kinds: list[str]
    claim_count: int
    store: str
    person: str
    question: str | None = None  # The model curator's.

    def as_json(self) -> dict[str, Any]:
        return self._asdict()


_summaries: dict[SubmissionRow, SubmissionSummary] = {}


def summary_of(item: StoredSubmission) -> SubmissionSummary:
    """Summarises a submission. Parsing is slow and its bytes never change, so a process does it once."""
    if item.row not in _summaries:
        _summaries[item.row] = SubmissionSummary(**item.as_json())
    return _summaries[item.row]


def pending(store: Store, wanted: InboxFilter | None = None) -> Pending:
    """What waits in all connected stores."""

    def read(each: Store) -> tuple[list[StoredSubmission], list[DroppedFile]]:
        with reading(each) as (view, faulty):
            return pending_in(view, wanted or InboxFilter()), faulty

    found = Pending([], [], [])
    for items, faulty in store.in_each(read, found.problems):
        found.items.extend(items)
        found.faulty.extend(faulty)
    found.items.sort(key=lambda item: item.row.submitted_at)
    return found


def pending_in(view: StoreView, wanted: InboxFilter) -> list[StoredSubmission]:
    rows = submissions_in(view.cache, "pending")
    items = load(view, [row for row in rows if wanted.source in ("", row.origin, row.actor)])
    if wanted.project:
        matches = ProjectFilter(view.cache, wanted.project)
        items = [item for item in items if matches(item.row.project or item.source.project)]
    if wanted.kind:
        items = [item for item in items if wanted.kind in summary_of(item).kinds]
    return items
