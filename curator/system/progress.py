"""Shows the progress of long work, on a terminal only."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
_PATIENCE_SECONDS = 0.5


def tracked(items: Iterable[Item], label: str, total: int) -> Iterator[Item]:
    remaining = iter(items)
    if sys.stderr.isatty():
        # Quick work ends before rich is loaded.
        deadline = time.monotonic() + _PATIENCE_SECONDS
        for done, item in enumerate(remaining, 1):
            yield item
            if time.monotonic() > deadline:
                from rich.console import Console
                from rich.progress import track

                console = Console(stderr=True)
                yield from track(remaining, label, total, completed=done, console=console, transient=True)
    yield from remaining
