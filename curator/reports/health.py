"""The figures behind the page's charts. Days are UTC days."""

from collections import Counter
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from curator.cache.open import open_cache
from curator.cache.queries import Cache
from curator.cache.records import activity_by_host, outcomes_by_day
from curator.cache.submissions import submissions_in
from curator.model.claim import ACTIVE, ARCHIVED, SUPERSEDED, UNCONFIRMED
from curator.submit.dropped_files import reading
from curator.system.location import Store
from validator.secrets import mask

STATES = (ACTIVE, UNCONFIRMED, SUPERSEDED, ARCHIVED)
_STATE_OF = {state.lower(): state for state in STATES} | {"redacted": ARCHIVED}
_AGES = {"Under a day": 1, "1 to 3 days": 3, "3 to 7 days": 7, "1 to 4 weeks": 28, "Older": float("inf")}
_FEWEST_DAYS = 7
_MOST_POINTS = 60


class Activity(NamedTuple):
    host: str
    last_at: str
    decisions: int
    submissions: int


class Health(NamedTuple):
    states: dict[str, dict[str, int]]  # For each day, how many claims were in each state at its end.
    inbox_ages: dict[str, int]
    machines: list[Activity]  # The most recently active first.


def health(store: Store, now: datetime | None = None) -> Health:
    now = now or datetime.now(UTC)
    with reading(store) as (view, _):
        ages = _inbox_ages(view.cache, now)
    with open_cache(store) as cache:
        machines = [
            Activity(mask(host), at, decided, submitted)
            for host, at, decided, submitted in activity_by_host(cache)
        ]
        return Health(_states_over_time(cache, now.date()), ages, machines)


def _states_over_time(cache: Cache, today: date) -> dict[str, dict[str, int]]:
    """Earlier days follow the records' outcomes. Today is the fold's, so it counts contested claims too."""
    moves = outcomes_by_day(cache)
    waiting = sorted(moves, reverse=True)
    first = date.fromisoformat(waiting[-1]) if waiting else today
    span = max((today - first).days + 1, _FEWEST_DAYS)
    step = -(-span // _MOST_POINTS)
    totals: Counter[str] = Counter()
    series = {}
    for back in range(-(-span // step) * step, 0, -step):
        day = date.fromordinal(max(today.toordinal() - back, 1)).isoformat()
        while waiting and waiting[-1] <= day:
            for outcome, number in moves[waiting.pop()].items():
                totals[_STATE_OF[outcome]] += number
        series[day] = {state: totals[state] for state in STATES}
    present = cache.state_counts()
    return series | {today.isoformat(): {state: present.get(state, 0) for state in STATES}}


def _inbox_ages(cache: Cache, now: datetime) -> dict[str, int]:
    counts = dict.fromkeys(_AGES, 0)
    for row in submissions_in(cache, "pending"):
        days = (now - datetime.fromisoformat(row.submitted_at)) / timedelta(days=1)
        counts[next(label for label, limit in _AGES.items() if days < limit)] += 1
    return counts
