"""Keeps the marked blocks in step with memory. An agent reads its block before any hook could refresh it.

Every command loads this module, so it imports little.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from curator.errors import CurateError
from curator.system.location import KEPT_BLOCKS, MAIN, Store


@contextmanager
def blocks_following(store: Store) -> Iterator[None]:
    """Around work that may change memory, even if it then fails."""
    before = store.ref(MAIN) if _has_blocks(store) else None
    try:
        yield
    finally:
        if before and store.ref(MAIN) != before:
            refresh_blocks_quietly(store)


def refresh_blocks_quietly(store: Store) -> None:
    """The change to memory stands whatever happens here. `doctor` tells of a block that stays stale."""
    if _has_blocks(store):
        from curator.publish.blocks import refresh_blocks

        with suppress(CurateError, OSError):
            refresh_blocks(store)


def _has_blocks(store: Store) -> bool:
    return os.path.exists(store.machine.path(KEPT_BLOCKS))
