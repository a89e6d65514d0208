"""The one step after any commit. An agent reads its block before any hook could refresh it."""

import os
from contextlib import suppress

from curator.errors import CurateError
from curator.system.location import KEPT_BLOCKS, Store


def after_commit(store: Store) -> None:
    """Brings the marked blocks up to date.

    The commit stands whatever happens here. `doctor` tells of a block that stays stale.
    """
    if os.path.exists(store.machine.path(KEPT_BLOCKS)):
        from curator.publish.blocks import refresh_blocks

        with suppress(CurateError, OSError):
            refresh_blocks(store.personal)
