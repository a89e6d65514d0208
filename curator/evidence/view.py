"""Judges evidence against one view of a project's files: a work tree, or a commit."""

from __future__ import annotations

from curator.evidence.kinds import BROKEN, CONTENT_JUDGES, HOLDS, UNSEEN, Check, cited_path, kind_of, label_of
from curator.evidence.quote import Text
from curator.model.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from curator.evidence.kinds import Evidence

LARGEST_FILE = 8 * 2**20
# One answer for all that may not be read, so that it tells nothing of what is there.
OUT_OF_SIGHT = "not a tracked regular file of the project"
TOO_LARGE = f"the file is larger than {LARGEST_FILE >> 20} MB"
_MOST_RENAMES = 20


class CannotSee(Exception):
    """Its text says why."""


def text_of(data: bytes) -> Text | str:
    """A cited file's text, or why it cannot be seen."""
    return "the file is binary" if b"\0" in data[:8000] else Text(data)  # git's own test


class ProjectView:
    """A project's tracked files at one moment. Any method but `check` may raise CannotSee."""

    def has(self, path: str) -> bool:
        """Whether a tracked file or folder is there."""
        raise NotImplementedError

    def read(self, path: str) -> Text:
        """The file at a path that the view has."""
        raise NotImplementedError

    def fate(self, path: str) -> str | None:
        """Of a path that the view lacks: its next name, "" if deleted, None if never tracked."""
        raise NotImplementedError

    def judge_commit(self, commit: str) -> tuple[str, str]:
        raise NotImplementedError

    def names(self, path: str) -> list[str]:
        """The path, and each name that the file has had since."""
        names = [path]
        while len(names) < _MOST_RENAMES and not self.has(names[-1]) and (name := self.fate(names[-1])):
            names.append(name)
        return names

    def check(self, item: Evidence, was_tracked: bool = False) -> Check:
        try:
            return Check(label_of(item), *self._judge(item, was_tracked))
        except CannotSee as why:
            return Check(label_of(item), UNSEEN, str(why))

    def _judge(self, item: Evidence, was_tracked: bool) -> tuple[str, str]:
        kind = kind_of(item)
        if kind == "commit":
            return self.judge_commit(str(item["commit"]).lower())
        cited = cited_path(item)
        if not cited:
            return UNSEEN, "the path must be relative to the project's root, and inside it"
        path = self.names(cited)[-1]
        if not self.has(path):
            gone = was_tracked or self.fate(cited) is not None
            return (BROKEN, "the file is gone") if gone else (UNSEEN, OUT_OF_SIGHT)
        moved = "" if path == cited else f"the file is now {one_line(path)}"
        if kind == "path":
            return BROKEN if moved else HOLDS, moved
        result, note = CONTENT_JUDGES[kind](self.read(path), path, item)
        return result, "; ".join(filter(None, (note, moved)))
