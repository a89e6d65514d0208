"""The geometry of a chart of stacked columns, in percent of its plot, so that it fits any width."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import count
from typing import NamedTuple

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
