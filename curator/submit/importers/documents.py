"""What every reader yields: documents, and the memories in them."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from curator.model.text import one_line
from validator.secrets import mask

MAX_FILE_BYTES = 4_000_000
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdc")
_NOT_OURS_TO_READ = ("node_modules", "vendor")


@dataclass
class Memory:
    """One thing that a source remembers. It becomes one submission."""

    statement: str  # Its own leading words, on one line, however long.
    rest: str = ""  # The Markdown that belongs to it: reasons, steps, code.
    context: tuple[str, ...] = ()  # The headings above it, outermost first.
    line: int = 1
    retired: bool = False
    folder: str = ""  # Its project's folder, which need not exist on this machine.
    part: str = ""  # The subfolder of the project that it speaks of, like "web/".
    fields: dict[str, Any] = field(default_factory=dict)  # Of its claim: kind, topic, scope, rule...
    warnings: list[str] = field(default_factory=list)
    is_card: bool = False  # It is all of its file, so an edit of the file corrects it.
    submission: bytes = b""  # Set when the source already is a submission.
    corrects: str = ""  # The file name of the submission that this one corrects.
    turn: int = 0  # Sorts a correction after what it corrects.


@dataclass
class SourceFile:
    """A file, or a part of one that stands alone. A secret keeps out a whole document."""

    path: Path
    origin: str
    author: str
    memories: list[Memory] = field(default_factory=list)
    text: str = ""  # As written, for the secret gate.
    first_line: int = 1
    problem: str = ""  # Why it could not be read.

    @cached_property
    def shown_path(self) -> str:
        """The same on any machine, if it is under the home folder. A name may hold a secret."""
        path, home = str(self.path), os.path.expanduser("~/")
        return mask(one_line(as_text("~/" + path.removeprefix(home) if path.startswith(home) else path)))


class Unreadable(Exception):
    """Its message completes "Skipped FILE: ..." and quotes nothing from the file."""


def as_text(path: str) -> str:
    """A path may hold bytes that are no text."""
    return os.fsencode(path).decode(errors="replace")


def read_text(path: Path) -> str:
    try:
        if not path.is_file():
            raise Unreadable("it is not a regular file")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise Unreadable(f"it is over {MAX_FILE_BYTES // 1_000_000} MB; split it")
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise Unreadable("it is not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise Unreadable(f"it cannot be read ({error.strerror})") from None
    if "\0" in text:
        raise Unreadable("it is not UTF-8 text; save it as UTF-8")
    return text


def text_or_nothing(path: Path) -> str:
    """For a look at a file whose reader will report any problem."""
    try:
        return read_text(path)
    except Unreadable:
        return ""


def read_document(
    path: Path, origin: str, author: str, read: Callable[[str], Iterable[Memory]]
) -> SourceFile:
    try:
        text = read_text(path)
        return SourceFile(path, origin, author, list(read(text)), text)
    except Unreadable as error:
        return SourceFile(path, origin, author, problem=str(error))


def markdown_files(folder: Path) -> Iterator[Path]:
    """In a fixed order. Names that start with `_` or `.` are drafts, archives or derived state."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] not in "._" and name not in _NOT_OURS_TO_READ)
        for name in sorted(names):
            if name[0] not in "._" and name.lower().endswith(MARKDOWN_SUFFIXES):
                yield Path(parent, name)
