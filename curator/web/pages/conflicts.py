"""Conflicts, side by side."""

from curator.cache.open import open_cache
from curator.curation.meanwhile import overtaken
from curator.curation.review import prepare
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
    prepare(store, site.who, offline=site.offline)  # A further side may be on its way.
    with open_cache(store) as cache:
        found, reasons = open_conflicts(cache, [form.get("conflict", "")]), overtaken(cache, visit.saw)
    sides = {side.name: side for conflict in found for side in conflict.sides}
    if form.get("keep") not in sides or sides.keys() != set(form.getlist("side")):
        raise next(iter(reasons.values()), Conflict("That conflict has changed or ended since it was shown."))
    visit.decide([sides[form["keep"]].step], store)
    return site.url("conflicts")
