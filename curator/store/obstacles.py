"""States of git in which the store takes no write. `status` loads this module, so it imports little."""

from __future__ import annotations

import os

from curator.errors import Unavailable
from curator.machine.gitfiles import read_text
from curator.machine.location import MAIN, Store

_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
}


def obstacle_to_writing(store: Store) -> Unavailable | None:
    for marker, operation in _UNFINISHED.items():
        if os.path.exists(os.path.join(store.git_dir, marker)):
            return Unavailable(
                f"The store is in the middle of a git {operation}.",
                f"Run `git -C {store.path} {operation} --abort`, then merge with `curate sync`.",
            )
    # With reftable the HEAD file is a stub, and only git can tell.
    on_main = read_text(os.path.join(store.git_dir, "HEAD")).strip() == f"ref: {MAIN}"
    if not on_main and store.git.ask("symbolic-ref", "HEAD") != MAIN:
        return Unavailable("The store is not on its branch main.", f"Run `git -C {store.path} switch main`.")
    return None
