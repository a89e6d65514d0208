"""A tool call of either agent, as the gates see it: its text, and the changes that it makes to files."""

from __future__ import annotations

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from curator.hooks.event import Event

_PROSE = (".md", ".markdown", ".mdx", ".rst", ".txt", ".adoc")
_PATCH_HEADS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
_LARGEST_FILE = 16 << 20


class FileWrite:
    """`text` takes the place of `old` or, if that is None, of the whole file or a notebook's `cell`."""

    def __init__(self, path: str, text: str = "", old: str | None = "", cell: str = "") -> None:
        self.path = real_path(path)
        self.text = text
        self.is_prose = path.lower().endswith(_PROSE)
        self._old = old
        self._cell = cell

    def before(self) -> str:
        """Asked only after a match, since it may read the file."""
        if self._old is None:
            self._old = _cell_source(_read(self.path), self._cell) if self._cell else _read(self.path)
        return self._old


class Call:
    def __init__(self, event: Event) -> None:
        self.tool = event.text("tool_name")
        given = event.payload.get("tool_input")
        self._input: dict[str, Any] = given if isinstance(given, dict) else {"command": given}
        self._folder = event.cwd
        self.command = _field(self._input, "command") if self.tool == "Bash" else ""
        self.changes = list(self._changes())

    def text(self) -> str:
        """Every value in the input, but not the agent's description of a command, which runs nothing."""
        if not self.command:
            return "\n".join(_values(self._input))
        texts = [*_values({name: value for name, value in self._input.items() if name != "description"})]
        # To a shell, these are all one space.
        tidied = " ".join(filter(None, self.command.replace("\\\n", "").replace("\t", " ").split(" ")))
        return "\n".join(texts if tidied == self.command else [*texts, tidied])

    def _changes(self) -> Iterator[FileWrite]:
        given = self._input
        path = os.path.join(self._folder, _field(given, "file_path") or _field(given, "notebook_path"))
        if self.tool == "Write":
            yield FileWrite(path, _field(given, "content"), None)
        elif self.tool in ("Edit", "MultiEdit"):
            for edit in given.get("edits") or [given]:
                yield FileWrite(path, _field(edit, "new_string"), _field(edit, "old_string"))
        elif self.tool == "NotebookEdit":
            mode, cell = given.get("edit_mode") or "replace", _field(given, "cell_id")
            text = "" if mode == "delete" else _field(given, "new_source")
            yield FileWrite(path, text, None if mode == "replace" and cell else "", cell)
        elif self.tool == "apply_patch":
            yield from _patch_changes(_field(given, "command"), self._folder)


def real_path(path: str) -> str:
    """No file's name holds a zero byte or half a surrogate pair, but a model may write one."""
    return os.path.realpath(path.replace("\0", "").encode(errors="replace").decode())


def _field(given: Any, name: str) -> str:
    value = given.get(name) if isinstance(given, dict) else None
    return value if isinstance(value, str) else ""


def _values(value: Any, name: str = "") -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _values(item, key)
    elif isinstance(value, list):
        yield " ".join(text for item in value for text in _values(item, name))
    elif value is not None:
        yield f"{name}: {json.dumps(value)}"  # A bare `true` or `5` says nothing.


def _patch_changes(patch: str, folder: str) -> Iterator[FileWrite]:
    files: list[tuple[str, list[str]]] = []
    for line in patch.split("\n"):
        if line.startswith(_PATCH_HEADS):
            files.append((line, []))
        elif files:
            files[-1][1].append(line)
    for head, lines in files:
        new, old = ("\n".join(line[1:] for line in lines if line[:1] in signs) for signs in (" +", " -"))
        path = os.path.join(folder, head.partition(": ")[2].strip())
        yield FileWrite(path, new, None if head.startswith("*** Add") else old)


def _read(path: str) -> str:
    try:
        if not os.path.isfile(path):  # Opening a pipe would wait for ever.
            return ""
        with open(path, "rb") as file:
            return file.read(_LARGEST_FILE).decode(errors="replace")
    except OSError:
        return ""


def _cell_source(notebook: str, cell_id: str) -> str:
    try:
        cells = enumerate(json.loads(notebook)["cells"])
        # Cells without an id are addressed by their place.
        return "".join(next(c["source"] for n, c in cells if cell_id in (c.get("id"), f"cell-{n}")))
    except (ValueError, LookupError, TypeError, AttributeError, StopIteration):
        return ""
