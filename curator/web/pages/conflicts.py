"""Conflicts, side by side."""

from curator.cache.open import open_cache
from curator.errors import Conflict
from curator.reader import Reader
from curator.reports.conflicts import open_conflicts
from curator.web.visit import Screen, Visit

PAGE_SIZE = 25


def show(visit: Visit) -> Screen:
    with Reader(visit.site.store) as reader:
        found = [each for cache in reader.caches for each in open_conflicts(cache, limit=PAGE_SIZE)]
    return Screen("conflicts.html", {"conflicts": found[:PAGE_SIZE]})


def act(visit: Visit) -> str:
    site, form = visit.site, visit.form
    store = site.store.named(form.get("store", site.store.name))
    with open_cache(store) as cache:
        found = open_conflicts(cache, [form.get("conflict", "")])
    sides = {side.name: side for conflict in found for side in conflict.sides}
    if form.get("keep") not in sides or sides.keys() != set(form.getlist("side")):
        raise Conflict(
            "That conflict has changed or ended since it was shown.", "This is how things stand now."
        )
    site.decide([sides[form["keep"]].step], store=store)
    return site.url("conflicts")
