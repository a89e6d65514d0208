"""From bytes to a submission. Part of the stored format: every machine must read a file alike."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from validator.problems import Invalid, Problem, refusal
from validator.submission.input_text import clean_lines, decode
from validator.submission.plain_yaml import Path, YamlTree
from validator.submission.schema import Submission
from validator.submission.schema_errors import explain

FENCE = "---"


class SubmissionText:
    """Raises Invalid if the frontmatter cannot be read at all."""

    def __init__(self, text: str) -> None:
        lines = clean_lines(text)
        start = _next_filled(lines, 0)
        self.has_frontmatter = start < len(lines) and lines[start].lstrip() == FENCE
        end = _closing_fence(lines, start) if self.has_frontmatter else -1
        self.head = lines[start + 1 : end] if self.has_frontmatter else []
        self.tree = YamlTree("\n".join([*self.head, ""]), start + 2 if self.has_frontmatter else 1)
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


_OPENING_HEADING = re.compile(r" {0,3}#{1,6}[ \t]+(.+)|(.+)\n {0,3}=+$", re.MULTILINE)
_LONGEST_TITLE = 4096


def parse(data: bytes) -> Submission:
    """Checks the schema alone. Raises Invalid."""
    return build(SubmissionText(decode(data)))


def frontmatter(data: bytes) -> dict[str, Any]:
    """The keys as they were written, each value as text; {} if there is no frontmatter. Raises Invalid."""
    return SubmissionText(decode(data)).sound_fields()


def build(document: SubmissionText, defaults: Mapping[str, Any] | None = None) -> Submission:
    problems = list(document.problems)
    if not document.body and not (document.fields.get("claims") or document.fields.get("title")):
        said = "has no claims, title or text" if document.has_frontmatter else "is empty"
        problems.append(Problem("schema", document.body_line, f"the submission {said}"))
    elif not document.has_frontmatter and not defaults:
        problems.append(
            Problem("schema", 1, "there is no frontmatter; start with a line of ---, then the keys")
        )
    if problems and not document.has_frontmatter:
        raise Invalid(problems)
    fields = dict(document.fields)
    fields |= {name: value for name, value in (defaults or {}).items() if fields.get(name) in (None, "")}
    fields |= {"title": fields.get("title") or _title(document.body), "body": document.body}
    try:
        submission = Submission.model_validate(fields)
    except ValidationError as error:
        problems += [Problem(kind, document.line_of(path), message) for kind, path, message in explain(error)]
    if problems:
        raise Invalid(sorted(problems, key=lambda problem: problem.line))
    return submission


def _title(body: str) -> str:
    heading = _OPENING_HEADING.match(body)
    words = " ".join((heading[1] or heading[2]).split()) if heading else ""
    unclosed = words.rstrip("#")
    return (unclosed if unclosed.endswith(" ") else words)[:_LONGEST_TITLE]
