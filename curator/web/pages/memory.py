"""Memory as it is or as it was, searched and filtered."""

from typing import Any

from curator.cache.listing import ClaimFilter
from curator.errors import Refused
from curator.reader import Reader
from curator.web.rendering import memory_choices
from curator.web.visit import Screen, Visit, notice_of_failure, warnings

PAGE_SIZE = 50
_FILTERS = ("q", "state", "kind", "topic", "project", "as_of")


def show(visit: Visit) -> Screen:
    site, after = visit.site, visit.query.get("after", "")
    filters = {name: visit.query.get(name, "").strip() for name in _FILTERS}
    narrowing: dict[str, Any] = {name: value for name, value in filters.items() if name != "q" and value}
    if filters["state"] == "all":
        narrowing |= {"state": "", "include_retired": True}
    wanted, notes = ClaimFilter(**narrowing), list[str]()
    try:
        with Reader(site.store) as reader:
            if filters["q"]:
                claims = reader.search(filters["q"], PAGE_SIZE + 1, wanted=wanted, note=notes.append)
            else:
                claims = reader.listed(wanted, after=after, limit=PAGE_SIZE + 1)
        remarks = warnings([note for note in notes if note not in reader.problems])  # The frame has those.
    except Refused as refusal:
        claims, remarks = [], [notice_of_failure(refusal)]
    values = {"filters": filters, "menus": memory_choices(site.store), "after": after, "remarks": remarks}
    return Screen("memory.html", values | {"claims": claims[:PAGE_SIZE], "has_more": len(claims) > PAGE_SIZE})
