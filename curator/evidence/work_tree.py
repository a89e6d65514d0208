"""A checkout's files as they are now. Hooks load this module; git starts only for a path that is missing."""

from __future__ import annotations

import os
import stat

from curator.evidence.kinds import BROKEN, cited_path, inside, kind_of
from curator.evidence.view import LARGEST_FILE, OUT_OF_SIGHT, TOO_LARGE, CannotSee, ProjectView, text_of
from curator.system.files import read_regular, read_state, stamp, write_memo
from curator.system.git_files import GitIndex

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from curator.evidence.kinds import Evidence
    from curator.evidence.quote import Text
    from curator.evidence.repository import Repository
    from curator.system.location import Store
    from curator.system.projects import Project


class Folder(ProjectView):
    """A folder outside git that the owner listed. All its regular files count as tracked."""

    def __init__(self, root: str) -> None:
        self.root = os.path.realpath(root)
        self._real_folders = {"": self.root}
        self._real_paths: dict[str, str | None] = {}
        self._documents: dict[str, Text | str] = {}

    def tracks(self, path: str) -> bool:
        return True

    def has(self, path: str) -> bool:
        return self._real_path(path) is not None

    def fate(self, path: str) -> str | None:
        return ""

    def judge_commit(self, commit: str) -> tuple[str, str]:
        raise CannotSee("the project is not in git")

    def read(self, path: str) -> Text:
        real = self._real_path(path) or ""
        if real not in self._documents:
            self._documents[real] = _read(real)
        document = self._documents[real]
        if isinstance(document, str):
            raise CannotSee(document)
        return document

    def _real_path(self, path: str) -> str | None:
        if path not in self._real_paths:
            self._real_paths[path] = self._resolve(path) if self.tracks(path) else None
        return self._real_paths[path]

    def _resolve(self, path: str) -> str | None:
        folder, name = os.path.split(path)
        if folder not in self._real_folders:
            self._real_folders[folder] = os.path.realpath(os.path.join(self.root, folder))
        real = os.path.join(self._real_folders[folder], name)
        if os.path.islink(real):
            real = os.path.realpath(real)
        if real != os.path.join(self.root, path):
            target = inside(os.path.relpath(real, self.root))
            if not target or not self.tracks(target):
                raise CannotSee(OUT_OF_SIGHT)
        try:
            mode = os.lstat(real).st_mode
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError:
            raise CannotSee(OUT_OF_SIGHT) from None
        if not stat.S_ISREG(mode) and not stat.S_ISDIR(mode):
            raise CannotSee(OUT_OF_SIGHT)
        return real


class WorkTree(Folder):
    def __init__(self, checkout: Project, timeout: float | None = None) -> None:
        super().__init__(checkout.root)
        self.index = GitIndex(checkout.git_dir)
        self._timeout = timeout
        self._repository: Repository | None = None

    @property
    def repository(self) -> Repository:
        if self._repository is None:
            from curator.evidence.repository import Repository

            self._repository = Repository(self.root, self._timeout)
        return self._repository

    def tracks(self, path: str) -> bool:
        if self.index.surely_lists(path):
            return True
        if self.repository.tracked.get(path) == "S" and not os.path.lexists(os.path.join(self.root, path)):
            raise CannotSee("the file is left out of this sparse checkout")
        return path in self.repository.tracked

    def fate(self, path: str) -> str | None:
        if self.tracks(path):
            return ""
        if not self.repository.head:
            return None
        staged = self.repository.staged_removals
        return staged[path] if path in staged else self.repository.at(self.repository.head).fate(path)

    def judge_commit(self, commit: str) -> tuple[str, str]:
        if not self.repository.head:
            raise CannotSee("the project has no commits")
        return self.repository.at(self.repository.head).judge_commit(commit)


def _read(path: str) -> Text | str:
    """The file's text, or why it cannot be seen. It may just have been swapped for a link or a FIFO."""
    try:
        data = read_regular(path, LARGEST_FILE + 1)
    except OSError:
        return "the file cannot be read"
    if data is None:
        return OUT_OF_SIGHT
    return TOO_LARGE if len(data) > LARGEST_FILE else text_of(data)


_GIT_SECONDS = 1.0
_MOST_REMEMBERED = 300


class Glance:
    """Checks file evidence at a hook's pace, by remembering the answers that were slow to get."""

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
        if known and all(stamp(file) == seen for file, seen in known["stamps"].items()):
            return str(known["fault"])
        # Stamped before reading, so that an edit made meanwhile is noticed the next time.
        stamps = {self._index_path: stamp(self._index_path)} if needs_git else {}
        try:
            names = view.names(path)
        except CannotSee:
            names = [path]
        stamps.update((file, stamp(file)) for file in (os.path.join(view.root, name) for name in names))
        fault = self._judge(item, was_tracked)
        self._learnt[key] = {"stamps": stamps, "fault": fault}
        return fault

    def save(self) -> None:
        if self._learnt and self._memo is not None:
            older = [entry for entry in self._memo.items() if entry[0] not in self._learnt]
            write_memo(self._memo_path, dict([*older, *self._learnt.items()][-_MOST_REMEMBERED:]))

    def _judge(self, item: Evidence, was_tracked: bool) -> str:
        check = self._view.check(item, was_tracked)
        return str(check) if check.result == BROKEN else ""
