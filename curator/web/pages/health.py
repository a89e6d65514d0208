"""Health at a glance, and the button that syncs."""

from collections import Counter
from datetime import UTC, datetime, timedelta

from curator.cache.open import require_actor
from curator.errors import Refused
from curator.hooks.gates.hits import BLOCKED, CONTRACT, NOTED
from curator.hooks.gates.report import LoggedHit, logged_hits
from curator.model.claim import PERSONAL
from curator.model.text import counted
from curator.reader import Reader
from curator.reports.health import health
from curator.reports.status import status
from curator.store.remote import Unreachable
from curator.upkeep.sync import Synced, sync
from curator.web.visit import Notice, Screen, Visit, notice_of_failure, warnings

GATE_DAYS = 30
_MOST_RULES = 5


def show(visit: Visit) -> Screen:
    store = visit.site.store
    figures, logged, standing = health(store), logged_hits(store, GATE_DAYS), status(store)
    busiest = Counter(hit.rule for hit in logged).most_common(_MOST_RULES)
    with Reader(store) as reader:
        rules = reader.claims(rule for rule, _ in busiest)
    values = {
        "status": standing,
        "can_sync": any(each.remote for each in standing.stores) and not visit.site.offline,
        **figures._asdict(),
        "ages": {age: {"waiting": n} for age, n in figures.inbox_ages.items()},
        "gate_hits": _hits_by_day(logged),
        "busiest": [(rules.get(rule), n) for rule, n in busiest if rule in rules or rule == CONTRACT],
        "mode": store.settings["mode"],
    }
    return Screen("health.html", values)


def act(visit: Visit) -> str:
    site = visit.site
    require_actor(site.store, site.who.actor, "curator")
    if site.offline:
        raise Refused("This page was started offline.", "Run `curate sync` instead.")
    known = {each.name for each in status(site.store).conflicts}
    try:
        whole = sync(site.store)
    except Unreachable as failure:
        whole = Synced("", None, stores=[Synced(site.store.name, None, failure=failure)])
    site.notices += [_told(each) for each in whole.stores if each.remote or each.failure]
    if new := [each for each in whole.conflicts if each.name not in known]:
        site.notices.append(Notice("warn", f"The sync brought {counted(len(new), 'new conflict')}."))
    site.notices += warnings(whole.notes)
    return site.url("conflicts" if new else "health")


def _told(done: Synced) -> Notice:
    remote = "the remote" + f" of {done.store}" * (done.store != PERSONAL)
    if isinstance(done.failure, Unreachable):
        return Notice("bad", f"Could not sync with {remote}.", done.failure.hint)
    if done.failure:
        return notice_of_failure(done.failure)
    moved = [
        f"{way} {' and '.join(counted(n, what[:-1]) for what, n in counts.items() if n) or 'nothing'}."
        for way, counts in (("Received", done.received), ("Sent", done.sent))
    ]
    return Notice("good", f"Synced with {remote}.", " ".join(moved))


def _hits_by_day(logged: list[LoggedHit]) -> dict[str, dict[str, int]]:
    counts, today = Counter((hit.day, hit.action) for hit in logged), datetime.now(UTC).date()
    days = [(today - timedelta(days=back)).isoformat() for back in reversed(range(GATE_DAYS))]
    return {day: {action: counts[day, action] for action in (BLOCKED, NOTED)} for day in days}
