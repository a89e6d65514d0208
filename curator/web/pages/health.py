"""Health at a glance, the geometry of its charts, and the button that syncs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from itertools import count
from typing import NamedTuple

from curator.errors import Refused
from curator.hooks.gates.hits import BLOCKED, CONTRACT, NOTED
from curator.hooks.gates.report import LoggedHit, logged_hits
from curator.model.claim import PERSONAL
from curator.model.text import counted
from curator.reader import Reader
from curator.reports.health import STATES, health
from curator.reports.status import status
from curator.upkeep.sync import sync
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
    whole = sync(site.store)
    for done in (each for each in whole.stores if each.remote or each.failure):
        whose = f" of {done.store}" * (done.store != PERSONAL)
        received = " and ".join(counted(n, what[:-1]) for what, n in done.received.items())
        said = Notice("good", f"In step with the remote{whose}.", f"Received {received}.")
        site.notices.append(notice_of_failure(done.failure) if done.failure else said)
    site.notices += warnings(whole.notes)
    return site.url("health")


def _hits_by_day(logged: list[LoggedHit]) -> dict[str, dict[str, int]]:
    counts, today = Counter((hit.day, hit.action) for hit in logged), datetime.now(UTC).date()
    days = [(today - timedelta(days=back)).isoformat() for back in reversed(range(GATE_DAYS))]
    return {day: {action: counts[day, action] for action in (BLOCKED, NOTED)} for day in days}


_GRID_LINES = 4
_MOST_LABELS = 5
_FILLED = 0.76  # The share of its slot that a column takes.


class Block(NamedTuple):
    series: str
    y: float
    height: float


class Column(NamedTuple):
    name: str
    values: Mapping[str, int]
    x: float
    blocks: list[Block]
    labelled: bool


class Chart(NamedTuple):
    series: Sequence[str]
    columns: list[Column]
    width: float  # Of one column.
    grid: dict[int, float]  # Each line's value and its y.
    total: int


def stacked(series: Sequence[str], data: Mapping[str, Mapping[str, int]]) -> Chart:
    """`data` has, for each column from the left, the value of each series from the bottom."""
    totals = [sum(values.values()) for values in data.values()]
    step = _round_step(max(totals))
    top = step * max(-(-max(totals) // step), 1)
    slot, every = 100 / len(data), -(-len(data) // _MOST_LABELS)
    columns = [
        Column(
            name,
            values,
            x=round(slot * (number + (1 - _FILLED) / 2), 2),
            blocks=_blocks(series, values, top),
            labelled=(len(data) - 1 - number) % every == 0,
        )
        for number, (name, values) in enumerate(data.items())
    ]
    grid = {value: round(100 - 100 * value / top, 2) for value in range(0, top + 1, step)}
    return Chart(series, columns, round(slot * _FILLED, 2), grid, sum(totals))


def _round_step(highest: int) -> int:
    steps = (int(digit * 10**power) for power in count() for digit in (1, 2, 5))
    return next(step for step in steps if step * _GRID_LINES >= highest)


def _blocks(series: Sequence[str], values: Mapping[str, int], top: int) -> list[Block]:
    blocks, below = [], 0
    for name in series:
        if (value := values.get(name, 0)) > 0:
            below += value
            blocks.append(Block(name, round(100 - 100 * below / top, 2), round(100 * value / top, 2)))
    return blocks
