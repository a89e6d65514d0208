"""Judges evidence against one view of a project's files: a work tree, or a commit."""

from __future__ import annotations

from curator.evidence.kinds import BROKEN, HOLDS, UNSEEN, Check, cited_path, kind_of, label_of
from curator.evidence.quote import Text
from curator.model.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from curator.evidence.kinds import Evidence

LARGEST_FILE = 8 * 2**20
# One answer for all that may not be read, so that it tells nothing of what is there.
OUT_OF_SIGHT = "not a tracked regular file of the project"
TOO_LARGE = f"the file is larger than {LARGEST_FILE >> 20} MB"
_MOST_RENAMES = 20


class CannotSee(Exception):
    """Its text says why."""


class CitedFile(Text):
    def __init__(self, data: bytes) -> None:
        if b"\0" in data[:8000]:  # git's own test
            raise CannotSee("the file is binary")
        super().__init__(data)
        self._parsed: dict[str, list[Any] | None] = {}

    def judge_field(self, path: str, item: Evidence) -> tuple[str, str]:
        from curator.evidence.field import format_of, judge_field, parse

        language = format_of(path)
        if not language:
            return UNSEEN, "fields are read from JSON, TOML and YAML files only"
        if language not in self._parsed:
            self._parsed[language] = parse(self.text, language)
        documents = self._parsed[language]
        if documents is None:
            return UNSEEN, f"the file is not valid {language}"
        return judge_field(documents, str(item["field"]), item.get("equals"))


class ProjectView:
    """Any method may raise CannotSee."""

    def has(self, path: str) -> bool:
        """Whether a tracked file or folder is there."""
        raise NotImplementedError

    def read(self, path: str) -> CitedFile:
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
        if kind == "field":
            result, note = self.read(path).judge_field(path, item)
        elif self.read(path).has_quote(str(item["quote"])):
            result, note = HOLDS, ""
        elif self.read(path).is_commented_out(str(item["quote"])):
            result, note = BROKEN, "the quoted code is commented out"
        else:
            result, note = BROKEN, "the quoted words are not there"
        return result, "; ".join(filter(None, (note, moved)))
