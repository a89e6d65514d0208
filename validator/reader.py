"""From bytes to a submission. Part of the stored format: every machine must read a file alike."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from validator.document import Document
from validator.explain import explain
from validator.problems import Invalid, Problem
from validator.schema import Submission
from validator.text import decode

_OPENING_HEADING = re.compile(r" {0,3}#{1,6}[ \t]+(.+)|(.+)\n {0,3}=+$", re.MULTILINE)
_LONGEST_TITLE = 4096


def parse(data: bytes) -> Submission:
    """Checks the schema alone. Raises Invalid."""
    return build(Document(decode(data)))


def frontmatter(data: bytes) -> dict[str, Any]:
    """The keys as they were written, each value as text; {} if there is no frontmatter. Raises Invalid."""
    return Document(decode(data)).sound_fields()


def build(document: Document, defaults: Mapping[str, Any] | None = None) -> Submission:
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
