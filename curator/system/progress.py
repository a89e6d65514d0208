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
        # Quick work ends without a bar, and a hook without loading click.
        deadline = time.monotonic() + _PATIENCE_SECONDS
        for done, item in enumerate(remaining, 1):
            yield item
            if time.monotonic() > deadline:
                import click

                with click.progressbar(remaining, length=total, label=label, file=sys.stderr) as bar:
                    bar.update(done)
                    yield from bar
    yield from remaining
