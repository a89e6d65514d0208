"""What one check found."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from curator.errors import CurateError
from validator.secrets import mask

OK, WARNING, FAILURE = "ok", "warning", "failure"


class Diagnosis(NamedTuple):
    name: str
    status: str
    detail: str
    fix: str = ""
    milliseconds: int | None = None

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"ok": self.status != FAILURE}


def fine(name: str, detail: str) -> Diagnosis:
    return Diagnosis(name, OK, detail)


def warning(name: str, detail: str, fix: str) -> Diagnosis:
    return Diagnosis(name, WARNING, mask(detail), fix)


def failure(name: str, detail: str, fix: str) -> Diagnosis:
    return Diagnosis(name, FAILURE, mask(detail), fix)


def is_cut_off() -> bool:
    """Codex's sandbox forbids sockets, which the remote needs, and so does the MCP client's event loop."""
    return bool(os.environ.get("CODEX_SANDBOX_NETWORK_DISABLED"))


def checked(name: str, test: Callable[..., Iterator[Diagnosis]], *arguments: object) -> Iterator[Diagnosis]:
    """An error is that test's finding, and the other tests go on."""
    try:
        yield from test(*arguments)
    except CurateError as error:
        yield failure(name, error.message, error.hint or "Run `curate verify`.")
    except OSError as error:
        yield failure(
            name, str(error), "Check that file and its permissions, and run this outside any sandbox."
        )
