"""Conflicts, side by side."""

from __future__ import annotations

from curator.errors import Conflict
from curator.reports.conflicts import disputes
from curator.web.visit import Screen, Visit

PAGE_SIZE = 25


def show(visit: Visit) -> Screen:
    return Screen("conflicts.html", {"disputes": disputes(visit.site.store, limit=PAGE_SIZE)})


def act(visit: Visit) -> str:
    site, form = visit.site, visit.form
    found = disputes(site.store, named=form.get("conflict") or "-")
    sides = {side.name: side for dispute in found for side in dispute.sides}
    if form.get("keep") not in sides or sides.keys() != set(form.getlist("side")):
        raise Conflict(
            "That conflict has changed or ended since it was shown.", "This is how things stand now."
        )
    site.decide([sides[form["keep"]].step])
    return site.url("conflicts")
