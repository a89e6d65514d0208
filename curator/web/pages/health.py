"""Health at a glance, and the button that syncs."""

from __future__ import annotations

from collections import Counter
from datetime import UTC, datetime, timedelta

from curator.cache.open import open_cache
from curator.errors import Refused
from curator.hooks.gates.hit_log import BLOCKED, CONTRACT, NOTED
from curator.hooks.gates.report import hits
from curator.model.text import counted
from curator.reports.health import STATES, health
from curator.reports.status import status
from curator.upkeep.sync import sync
from curator.web.charts import stacked
from curator.web.notices import Notice, warnings
from curator.web.site import Screen, Visit
from validator.secrets import mask

GATE_DAYS = 30
_MOST_RULES = 5


def show(visit: Visit) -> Screen:
    store = visit.site.store
    figures, logged, standing = health(store), hits(store, GATE_DAYS), status(store)
    busiest = Counter(hit["rule"] for hit in logged).most_common(_MOST_RULES)
    with open_cache(store) as cache:
        rules = cache.claims_by_id(rule for rule, _ in busiest)
    values = {
        "status": standing | {name: mask(standing[name] or "") for name in ("remote", "sync_error")},
        "synced_at": standing["synced_at"] and datetime.fromtimestamp(standing["synced_at"], UTC).isoformat(),
        "can_sync": bool(standing["remote"]) and not visit.site.offline,
        "states": stacked(STATES, figures.states),
        "ages": stacked(["waiting"], {age: {"waiting": n} for age, n in figures.inbox_ages.items()}),
        "gate_hits": stacked([BLOCKED, NOTED], _hits_by_day(logged)),
        "busiest": [(rules.get(rule), n) for rule, n in busiest if rule in rules or rule == CONTRACT],
        "mode": store.settings["mode"],
        "machines": figures.machines,
    }
    return Screen("health.html", values)


def act(visit: Visit) -> str:
    site = visit.site
    if site.offline:
        raise Refused("This page was started with --offline.", "Run `curate sync` instead.")
    done = sync(site.store)
    received = " and ".join(counted(n, what[:-1]) for what, n in done["received"].items())
    site.notices += [
        Notice("good", "In step with the remote.", f"Received {received}."),
        *warnings(done["notes"]),
    ]
    return site.url("health")


def _hits_by_day(logged: list[dict[str, str]]) -> dict[str, dict[str, int]]:
    counts, today = Counter((hit["day"], hit["action"]) for hit in logged), datetime.now(UTC).date()
    days = [(today - timedelta(days=back)).isoformat() for back in reversed(range(GATE_DAYS))]
    return {day: {action: counts[day, action] for action in (BLOCKED, NOTED)} for day in days}
