"""A checkout's files as they are now. Hooks load this module; git starts only for a path that is missing."""

from __future__ import annotations

import os
import stat

from curator.evidence.kinds import inside
from curator.evidence.view import LARGEST_FILE, OUT_OF_SIGHT, TOO_LARGE, CannotSee, ProjectView, text_of
from curator.system.files import read_regular
from curator.system.git_files import GitIndex

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from curator.evidence.kinds import Citation
    from curator.evidence.quote import Text
    from curator.evidence.repository import Repository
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

    @property
    def git_has_failed(self) -> bool:
        return self._repository is not None and self._repository.has_failed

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

    def new_homes(self, citation: Citation) -> Iterator[str]:
        return self.repository.new_homes(citation)


def _read(path: str) -> Text | str:
    """The file's text, or why it cannot be seen. It may just have been swapped for a link or a FIFO."""
    try:
        data = read_regular(path, LARGEST_FILE + 1)
    except OSError:
        return "the file cannot be read"
    if data is None:
        return OUT_OF_SIGHT
    return TOO_LARGE if len(data) > LARGEST_FILE else text_of(data)
