"""What the schema lets through, but the writer is unlikely to have meant."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from validator.document import Document
from validator.explain import describe, likely_meant
from validator.leaks import texts_in
from validator.problems import Problem
from validator.schema import ProposedClaim, Submission
from validator.yamltext import Path

_PATTERN_KEYS = ("forbidden", "require_when", "require_text")
_PROSE_KEYS = ("text", "detail", "when", "quote", "said", "advice", "contains", "title", *_PATTERN_KEYS)
_MOST_UNKNOWN_KEYS = 100
_MOST_BAD_PATTERNS = 20
_PATTERN_MEMORY = 1024 * 1024  # Hooks compile these, and a larger program takes them too long.


def pattern_fault(pattern: str) -> str:
    """Why RE2 refuses a pattern; empty if it does not."""
    import re2

    options = re2.Options()
    options.log_errors = False  # It would print the pattern.
    options.max_mem = _PATTERN_MEMORY
    try:
        re2.compile(pattern, options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace").partition(":")[0]
        if "too large" in cause:
            return "is too large a pattern; use * or + for a long repetition"
        return f"is not an RE2 pattern ({cause}); RE2 has no look-around or back-references"
    return ""


def _bad_patterns(document: Document) -> Iterator[Problem]:
    for path, value in texts_in(document.fields.get("claims"), ("claims",)):
        if "rule" in path and _key_of(path) in _PATTERN_KEYS and (fault := pattern_fault(value)):
            yield Problem("schema", document.line_of(path), f"{describe(path)} {fault}")


def problems_in(document: Document) -> Iterator[Problem]:
    yield from islice(_bad_patterns(document), _MOST_BAD_PATTERNS)
    for path, comment in _comments_after_prose(document):
        if re.match(r" #\S", comment):  # As in "fixed in PR #12".
            yield _cut_short(document, path)


def warnings_in(document: Document) -> Iterator[Problem]:
    for key in list(document.fields)[:_MOST_UNKNOWN_KEYS]:
        if key not in Submission.model_fields and (advice := _advice_on(key)):
            yield Problem(
                "schema", document.line_of((key,)), f"{describe([key])} is kept but not used; {advice}"
            )
    for path, value in texts_in(document.fields.get("claims"), ("claims",)):
        if _key_of(path) in ("file", "path") and re.match(r"/|~/|\.\./|[A-Za-z]:\\", value):
            message = f"{describe(path)} is not relative to the project's root, so it cannot be checked"
            yield Problem("schema", document.line_of(path), message)
    for path, comment in _comments_after_prose(document):
        if comment.startswith(" # "):
            yield _cut_short(document, path)


def _advice_on(key: str) -> str:
    if key in ProposedClaim.model_fields:
        return "it belongs to a claim, under claims"
    meant = likely_meant(key, Submission.model_fields)
    return f"did you mean {meant}?" if meant else ""


def _key_of(path: Path) -> Any:
    return next((step for step in reversed(path) if isinstance(step, str)), "")


def _comments_after_prose(document: Document) -> Iterator[tuple[Path, str]]:
    if not any(" #" in line for line in document.head):
        return
    for path in document.tree.paths():
        place = document.tree.place(path)
        if place.bare and _key_of(path) in ("claims", *_PROSE_KEYS) and place.end_line < len(document.head):
            line = document.head[place.end_line]
            if line[place.end_column - 1 : place.end_column] != ":":
                yield path, line[place.end_column : place.end_column + 3]


def _cut_short(document: Document, path: Path) -> Problem:
    message = f"{describe(path)} is cut short at #, which starts a comment; put the value in quotes"
    return Problem("yaml", document.line_of(path), message)
