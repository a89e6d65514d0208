"""Checks file evidence in a work tree at a hook's pace, by remembering the answers that were slow to get."""

from __future__ import annotations

import os

from curator.evidence.kinds import BROKEN, cited_path, kind_of
from curator.evidence.view import CannotSee
from curator.evidence.work_tree import Folder, WorkTree
from curator.system.files import read_state, write_state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from curator.evidence.kinds import Evidence
    from curator.system.location import Store
    from curator.system.projects import Project

_GIT_SECONDS = 1.0
_MOST_REMEMBERED = 300


class Glance:
    def __init__(self, checkout: Project, store: Store | None) -> None:
        self._view = WorkTree(checkout, _GIT_SECONDS) if checkout.git_dir else Folder(checkout.root)
        self._index_path = os.path.join(checkout.git_dir, "index")
        self._memo_path = store.machine.path("rechecks.json") if store else ""
        self._memo: dict[str, Any] | None = None
        self._learnt: dict[str, Any] = {}

    def fault(self, item: Evidence, was_tracked: bool) -> str:
        """What is wrong with the evidence, if it is broken."""
        view, path = self._view, cited_path(item)
        if not path:
            return ""
        needs_git = isinstance(view, WorkTree) and not view.index.surely_lists(path)
        needs_parser = kind_of(item) == "field" and not path.endswith(".json")
        if not self._memo_path or not (needs_git or needs_parser):
            return self._judge(item, was_tracked)
        if self._memo is None:
            self._memo = read_state(self._memo_path)
        key = repr((view.root, item, was_tracked))
        known = self._memo.get(key)
        if known and all(_stamp(file) == stamp for file, stamp in known["stamps"].items()):
            return str(known["fault"])
        # Stamped before reading, so that an edit made meanwhile is noticed the next time.
        stamps = {self._index_path: _stamp(self._index_path)} if needs_git else {}
        try:
            names = view.names(path)
        except CannotSee:
            names = [path]
        stamps.update((file, _stamp(file)) for file in (os.path.join(view.root, name) for name in names))
        fault = self._judge(item, was_tracked)
        self._learnt[key] = {"stamps": stamps, "fault": fault}
        return fault

    def save(self) -> None:
        if self._learnt and self._memo is not None:
            older = [entry for entry in self._memo.items() if entry[0] not in self._learnt]
            try:  # noqa: SIM105  (contextlib is too slow to load in a hook)
                write_state(self._memo_path, dict([*older, *self._learnt.items()][-_MOST_REMEMBERED:]))
            except OSError:
                pass  # Reading must work on a read-only file system.

    def _judge(self, item: Evidence, was_tracked: bool) -> str:
        check = self._view.check(item, was_tracked)
        return str(check) if check.result == BROKEN else ""


def _stamp(path: str) -> list[int]:
    try:
        status = os.stat(path)
    except OSError:
        return []
    return [status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
