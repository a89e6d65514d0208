"""Memory as it is or as it was, searched and filtered."""

from __future__ import annotations

from typing import Any

from curator.cache.listing import list_claims
from curator.errors import Refused
from curator.model.claim import Claim
from curator.reader import search
from curator.web.rendering import memory_choices
from curator.web.visit import Notice, Screen, Site, Visit, notice_of_failure, warnings

PAGE_SIZE = 50
# Filters are applied to this many of the best matches.
SEARCH_DEPTH = 300
_FILTERS = ("q", "state", "kind", "topic", "project", "as_of")


def show(visit: Visit) -> Screen:
    site, after = visit.site, visit.query.get("after", "")
    filters = {name: visit.query.get(name, "").strip() for name in _FILTERS}
    narrowing: dict[str, Any] = {name: value for name, value in filters.items() if name != "q" and value}
    if filters["state"] == "all":
        narrowing |= {"state": "", "include_retired": True}
    remarks: list[Notice] = []
    try:
        if filters["q"]:
            claims = _matches(site, filters["q"], narrowing, remarks)
        else:
            claims = list_claims(site.store, cwd=".", **narrowing, after=after, limit=PAGE_SIZE + 1)
    except Refused as refusal:
        claims, remarks = [], [notice_of_failure(refusal)]
    values = {"filters": filters, "menus": memory_choices(site.store), "after": after, "remarks": remarks}
    return Screen("memory.html", values | {"claims": claims[:PAGE_SIZE], "has_more": len(claims) > PAGE_SIZE})


def _matches(site: Site, query: str, narrowing: dict[str, Any], remarks: list[Notice]) -> list[Claim]:
    ranked = search(
        site.store,
        query,
        cwd=".",
        limit=SEARCH_DEPTH if narrowing else PAGE_SIZE + 1,
        include_retired=bool(narrowing.keys() & {"state", "as_of"}),
        checked=not narrowing,  # Filtering checks them.
        note=lambda note: remarks.extend(warnings([note])),
    )
    if not narrowing:
        return ranked
    if len(ranked) == SEARCH_DEPTH:
        remarks += warnings(
            [f"The filters apply to the best {SEARCH_DEPTH} matches. More words narrow them."]
        )
    ids = [claim.id for claim in ranked]
    fitting = {each.id: each for each in list_claims(site.store, cwd=".", **narrowing, among=ids)}
    return [fitting[each] for each in ids if each in fitting]
