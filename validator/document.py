"""Splits a text into frontmatter and body, and remembers the line of each part."""

from __future__ import annotations

from typing import Any

from validator.problems import Invalid, refusal
from validator.text import clean_lines
from validator.yamltext import Path, Tree

FENCE = "---"


class Document:
    """Raises Invalid if the frontmatter cannot be read at all."""

    def __init__(self, text: str) -> None:
        lines = clean_lines(text)
        start = _next_filled(lines, 0)
        self.has_frontmatter = start < len(lines) and lines[start].lstrip() == FENCE
        end = _closing_fence(lines, start) if self.has_frontmatter else -1
        self.head = lines[start + 1 : end] if self.has_frontmatter else []
        self.tree = Tree("\n".join([*self.head, ""]), start + 2 if self.has_frontmatter else 1)
        if not isinstance(self.tree.value, dict | None):
            raise refusal("yaml", start + 2, "the frontmatter must be lines of `key: value`")
        self.fields: dict[str, Any] = self.tree.value or {}
        self.problems = self.tree.problems
        body_start = _next_filled(lines, end + 1)
        body = "\n".join(lines[body_start:]).rstrip("\n")
        self.body = body + "\n" if body else ""
        self.body_line = body_start + 1 if body else max(end + 1, 1)

    def line_of(self, path: Path) -> int:
        return self.tree.line_of(path)

    def sound_fields(self) -> dict[str, Any]:
        if self.problems:
            raise Invalid(self.problems)
        return self.fields


def _next_filled(lines: list[str], start: int) -> int:
    return next((number for number in range(start, len(lines)) if lines[number].strip()), len(lines))


def _closing_fence(lines: list[str], start: int) -> int:
    for number in range(start + 1, len(lines)):
        if lines[number] in (FENCE, "...", lines[start]):
            return number
    raise refusal(
        "yaml", start + 1, "the frontmatter that starts here never ends; close it with a line of ---"
    )
