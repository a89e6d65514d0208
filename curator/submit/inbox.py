"""What waits for a curator."""

from __future__ import annotations

from typing import NamedTuple

from curator.cache.lookup import ProjectFilter, filed
from curator.submit.dropped_files import DroppedFile, reading
from curator.submit.submission import StoredSubmission, StoreView, load
from curator.system.location import Store


class InboxFilter(NamedTuple):
    """`source` is an importer's name or an actor. `project` is a checkout, a name or the end of a name."""

    source: str = ""
    kind: str = ""
    project: str = ""


class Inbox(NamedTuple):
    items: list[StoredSubmission]  # Oldest first. Each is parsed only when it is looked at.
    faulty: list[DroppedFile]


def pending(store: Store, wanted: InboxFilter | None = None) -> Inbox:
    with reading(store) as (view, faulty):
        return Inbox(pending_in(view, wanted or InboxFilter()), faulty)


def pending_in(view: StoreView, wanted: InboxFilter) -> list[StoredSubmission]:
    where = "state = 'pending' AND ?1 IN ('', origin, actor) ORDER BY submitted_at, id"
    items = load(view, filed(view.cache, where, wanted.source))
    if wanted.project:
        matches = ProjectFilter(view.cache, wanted.project)
        items = [item for item in items if matches(item.row.project or item.source.project)]
    if wanted.kind:
        items = [item for item in items if any(claim.kind == wanted.kind for claim in item.proposed)]
    return items
