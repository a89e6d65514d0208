"""Runs the secret gate over a submission: as it is written, and as it will be read."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from validator.problems import Problem
from validator.secrets import Finding, scan


def texts_in(value: Any, path: tuple[str | int, ...] = ()) -> Iterator[tuple[tuple[str | int, ...], str]]:
    """Each text in a value, with its path, and the texts that only mean something together."""
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict):
        if isinstance(command := value.get("command"), list):
            yield (*path, "command"), " ".join(map(str, command))  # A flag and its value are separate items.
        if "field" in value and "equals" in value:
            yield (*path, "equals"), f"{value['field']}: {value['equals']}"
        for key, item in value.items():
            yield from texts_in(item, (*path, key))
    elif isinstance(value, list | tuple):
        for number, item in enumerate(value):
            yield from texts_in(item, (*path, number))


def leaks(text: str, values: Iterable[tuple[int, str]], allowed: Collection[str]) -> list[Problem]:
    """`values` are the texts read from `text`, by line. Escapes and folded lines can hide a secret."""
    problems = [_problem(finding, finding.line) for finding in scan(text, allowed)]
    seen = {problem.fingerprint for problem in problems}
    for line, value in values:
        for finding in scan(value, allowed):
            if finding.fingerprint not in seen:
                seen.add(finding.fingerprint)
                problems.append(_problem(finding, line))
    return problems


def _problem(finding: Finding, line: int) -> Problem:
    message = f"a secret ({finding.kind}); remove it, and say where it is kept instead"
    return Problem("secret", line, message, finding.fingerprint)
