"""Every check that a new submission must pass, with all of its problems at once."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from validator.document import Document
from validator.fields import MAX_DETAIL, MAX_ITEMS
from validator.leaks import leaks, texts_in
from validator.mistakes import problems_in, warnings_in
from validator.problems import Invalid, Problem, refusal
from validator.prose import Statement, statements
from validator.reader import build
from validator.schema import Submission
from validator.text import clean_lines, decode
from validator.transcripts import find_transcripts

MAX_PROSE_LINES = 10_000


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
        problems += _claims_with_one_text(document, submission)
        for each in [] if submission.claims else _prose_claims(document, submission):
            values += [(each.line, each.text), (each.line, each.detail)]
    except Invalid as invalid:
        problems += invalid.problems
    problems += [*problems_in(document), *leaks(text, values, allowed)]
    return Report(submission, _in_order(problems), _in_order(warnings_in(document)))


def _claims_with_one_text(document: Document, submission: Submission) -> Iterator[Problem]:
    """A claim's id is made from its text, so one of the two would be lost."""
    firsts: dict[str, int] = {}
    for number, claim in enumerate(submission.claims):
        first = firsts.setdefault(claim.text, number)
        if first != number and submission.claims[first] != claim:
            message = f"claim {number + 1} has the same text as claim {first + 1}; join them"
            yield Problem("schema", document.line_of(("claims", number)), message)


def _prose_claims(document: Document, submission: Submission) -> list[Statement]:
    """With the file's line numbers. Raises Invalid."""
    start = document.body_line
    if submission.body.count("\n") > MAX_PROSE_LINES:
        message = f"the body has over {MAX_PROSE_LINES:,} lines, the limit without claims; list its claims"
        raise refusal("limit", start + MAX_PROSE_LINES, message)
    found = [each._replace(line=start + each.line) for each in statements(submission.body, submission.title)]
    if not found:
        raise refusal("schema", start, "the body states nothing; add a title or a sentence")
    if len(found) > MAX_ITEMS:
        message = f"the body has {len(found):,} claims, and the limit is {MAX_ITEMS}; split the file"
        raise refusal("limit", found[MAX_ITEMS].line, message)
    if long := [each for each in found if len(each.detail) >= MAX_DETAIL]:
        raise refusal(
            "limit", long[0].line, f"this claim is longer than {MAX_DETAIL:,} characters; shorten it"
        )
    return found


def _in_order(problems: Iterable[Problem]) -> list[Problem]:
    return sorted(dict.fromkeys(problems), key=lambda problem: problem.line)
