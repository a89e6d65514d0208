"""The figures behind the page's charts. Days are UTC days."""

from __future__ import annotations

from collections import Counter, defaultdict
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from curator.cache.open import open_cache
from curator.cache.queries import Cache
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
        return Health(_states_over_time(cache, now.date()), ages, _machines(cache))


def _states_over_time(cache: Cache, today: date) -> dict[str, dict[str, int]]:
    """Earlier days follow the records' outcomes. Today is the fold's, so it counts contested claims too."""
    moves = _moves_by_day(cache)
    waiting = sorted(moves, reverse=True)
    first = date.fromisoformat(waiting[-1]) if waiting else today
    span = max((today - first).days + 1, _FEWEST_DAYS)
    step = -(-span // _MOST_POINTS)
    totals: Counter[str] = Counter()
    series = {}
    for back in range(-(-span // step) * step, 0, -step):
        day = date.fromordinal(max(today.toordinal() - back, 1)).isoformat()
        while waiting and waiting[-1] <= day:
            totals.update(moves[waiting.pop()])
        series[day] = {state: totals[state] for state in STATES}
    present = dict(cache.db.execute("SELECT state, count(*) FROM claims GROUP BY state"))
    return series | {today.isoformat(): {state: present.get(state, 0) for state in STATES}}


def _moves_by_day(cache: Cache) -> dict[str, Counter[str]]:
    """How many claims entered (+) and left (-) each state."""
    moves: dict[str, Counter[str]] = defaultdict(Counter)
    of_claims = "subject > 'claim:' AND subject < 'claim;'"
    entered = f"SELECT substr(at, 1, 10), outcome, count(*) FROM entries NOT INDEXED WHERE {of_claims}"
    changed = f"SELECT subject FROM entries WHERE {of_claims} GROUP BY 1 HAVING count(*) > 1"
    left = f"""SELECT day, earlier, -count(*) FROM (
        SELECT substr(at, 1, 10) AS day, lag(outcome) OVER (PARTITION BY subject ORDER BY at) AS earlier
        FROM entries WHERE subject IN ({changed})
    ) WHERE earlier IS NOT NULL GROUP BY 1, 2"""
    for day, outcome, number in cache.db.execute(f"{entered} GROUP BY 1, 2 UNION ALL {left}"):
        moves[day][_STATE_OF[outcome]] += number
    return moves


def _inbox_ages(cache: Cache, now: datetime) -> dict[str, int]:
    counts = dict.fromkeys(_AGES, 0)
    for submitted_at in cache.column("SELECT submitted_at FROM submissions WHERE state = 'pending'"):
        days = (now - datetime.fromisoformat(submitted_at)) / timedelta(days=1)
        counts[next(label for label, limit in _AGES.items() if days < limit)] += 1
    return counts


def _machines(cache: Cache) -> list[Activity]:
    rows = cache.db.execute(
        """SELECT host, max(at), sum(decisions), sum(submissions) FROM (
            SELECT host, max(at) AS at, count(*) AS decisions, 0 AS submissions FROM records GROUP BY host
            UNION ALL SELECT host, max(submitted_at), 0, count(*) FROM submissions GROUP BY host
        ) WHERE host != '' GROUP BY host ORDER BY 2 DESC"""
    )
    return [Activity(mask(host), *figures) for host, *figures in rows]
