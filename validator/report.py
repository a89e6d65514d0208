"""Every check that a new submission must pass, with all of its problems at once."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from validator.document import Document
from validator.fields import MAX_ITEMS
from validator.leaks import leaks, texts_in
from validator.mistakes import problems_in, warnings_in
from validator.problems import Invalid, Problem
from validator.prose import Statement, statements
from validator.reader import build
from validator.schema import Submission
from validator.text import clean_lines, decode
from validator.transcripts import find_transcripts


class Report(NamedTuple):
    submission: Submission | None  # There whenever the schema holds, even with a secret: look at `ok`.
    problems: list[Problem]
    warnings: list[Problem]

    @property
    def ok(self) -> bool:
        return not self.problems


def validate(
    data: bytes, *, defaults: Mapping[str, Any] | None = None, allowed: Collection[str] = ()
) -> Report:
    """`defaults` stand in for missing keys. `allowed` holds the fingerprints of overruled secrets."""
    try:
        text = "\n".join(clean_lines(decode(data)))
    except Invalid as invalid:
        return Report(None, invalid.problems, [])
    problems = list(find_transcripts(text))
    try:
        document = Document(text)
    except Invalid as invalid:
        return Report(None, _in_order([*invalid.problems, *problems, *leaks(text, (), allowed)]), [])
    values = [(document.line_of(path), value) for path, value in texts_in(document.fields)]
    if not problems:  # In a quoted value, a whole conversation can be one line of the file.
        problems += [found._replace(line=line) for line, value in values for found in find_transcripts(value)]
    submission = None
    try:
        submission = build(document, defaults)
    except Invalid as invalid:
        problems += invalid.problems
    if submission:
        prose = () if submission.claims else statements(submission.body, submission.title)
        problems += _unusable_claims(document, submission, prose)
        values += [(document.body_line + each.line, words) for each in prose for words in each[:2]]
    problems += [*problems_in(document), *leaks(text, values, allowed)]
    return Report(submission, _in_order(problems), _in_order(warnings_in(document)))


def _unusable_claims(
    document: Document, submission: Submission, prose: tuple[Statement, ...]
) -> Iterator[Problem]:
    if not (submission.claims or prose):
        yield Problem("schema", document.body_line, "the body states nothing; add a title or a sentence")
    if len(prose) > MAX_ITEMS:
        message = f"the body has {len(prose):,} claims, and the limit is {MAX_ITEMS}; split the file"
        yield Problem("limit", document.body_line + prose[MAX_ITEMS].line, message)
    # A claim's id is made from its text, so two with one text would be one claim.
    firsts: dict[str, int] = {}
    for number, claim in enumerate(submission.claims):
        if (first := firsts.setdefault(claim.text, number)) != number:
            message = f"claim {number + 1} has the same text as claim {first + 1}; join them"
            yield Problem("schema", document.line_of(("claims", number)), message)


def _in_order(problems: Iterable[Problem]) -> list[Problem]:
    return sorted(dict.fromkeys(problems), key=lambda problem: problem.line)
