"""What waits for a curator."""

from __future__ import annotations

from typing import NamedTuple

from curator.machine.location import Store
from curator.workflow.intake import Dropped, reading
from curator.workflow.items import Item, View, load
from curator.workflow.lookup import filed
from curator.workflow.project_filter import ProjectFilter


class Filter(NamedTuple):
    """`source` is an importer's name or an actor. `project` is a checkout, a name or the end of a name."""

    source: str = ""
    kind: str = ""
    project: str = ""


class Inbox(NamedTuple):
    items: list[Item]  # Oldest first. Each is parsed only when it is looked at.
    faulty: list[Dropped]


def pending(store: Store, wanted: Filter | None = None) -> Inbox:
    with reading(store) as (view, faulty):
        return Inbox(pending_in(view, wanted or Filter()), faulty)


def pending_in(view: View, wanted: Filter) -> list[Item]:
    where = "state = 'pending' AND ?1 IN ('', origin, actor) ORDER BY submitted_at, id"
    items = load(view, filed(view.cache, where, wanted.source))
    if wanted.project:
        matches = ProjectFilter(view.cache, wanted.project)
        items = [item for item in items if matches(item.row.project or item.source.project)]
    if wanted.kind:
        items = [item for item in items if any(claim.kind == wanted.kind for claim in item.proposed)]
    return items
