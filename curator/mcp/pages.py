"""What the person reads before deciding on a submission: all that it would do, in pages that fit a dialog."""

import json
import textwrap
from collections.abc import Iterator
from unicodedata import east_asian_width

from curator.curation.review import Review
from curator.mcp.tool import DESCRIPTIONS, Caller
from curator.model.claim import ACTIVE, Claim
from curator.model.text import one_line
from curator.reader import Reader
from validator.submission.schema import ProposedClaim

_ROWS, _COLUMNS = 4, 74  # An agent may cut off the rest of a question, on a terminal of 80 columns.
MOST_PAGES = 9  # Clients give up on a call that asks more often.
_LABELS = DESCRIPTIONS["labels"]
_SHOWN_APART = ("text", "kind", "scope", "topic", "aliases", "replaces")


def pages(found: Review, caller: Caller, *heading: tuple[str, str]) -> list[str]:
    """There are none for a submission that cannot be promoted, or is too long to be shown whole."""
    if not (done := found.promotion):
        return []
    person = caller.store.machine.person
    lines = [*heading, *(line for claim in done.claims for line in _lines(claim, person))]
    with Reader(caller.store, caller.cwd) as reader:
        before = reader.checked([old for old in done.before.values() if old and old.is_current])
    lines += [(f"Until now {old.label}", old.why) for old in before if old.label != ACTIVE]
    for each in found.claims:
        staying = (other for other in each.related if other.claim.id not in done.before)
        lines += [(f"Likely {other.relation} of", other.claim.text) for other in staying]
        lines += [("DANGER", danger) for danger in each.dangers]
    rows = [row for line in lines for row in _rows(*line)]
    shown = ["\n".join(rows[at : at + _ROWS]) for at in range(0, len(rows), _ROWS)]
    return shown if len(shown) <= MOST_PAGES else []


def _lines(claim: Claim, person: str) -> Iterator[tuple[str, str]]:
    yield "Remember" if claim.is_current else "In place of", claim.text
    if claim.is_current:
        whose = {"project": claim.project, "host": claim.host, "user": claim.person}
        scope = "own" if claim.reach == f"user {person}" else claim.scope
        yield f"As a {claim.kind} {_LABELS[scope]}", whose.get(scope, "")
        unsure = ["reason"] if claim.state != ACTIVE else []
        for name in (*ProposedClaim.model_fields, "evidence_host", *unsure):
            if name not in _SHOWN_APART and (value := getattr(claim, name)) and value != getattr(Claim, name):
                words = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
                yield _LABELS.get(name, name.capitalize()), words
        if (words := "; ".join([claim.topic, *claim.aliases])) != Claim.topic:
            yield "Found by", words


def _rows(label: str, words: str) -> list[str]:
    """Only our own label can begin a row. Everybody else's words stand behind `>`."""
    width = _COLUMNS // 2 if any(east_asian_width(each) in "WF" for each in words) else _COLUMNS
    rows = textwrap.wrap(one_line(words), width, initial_indent=f"{label} > ", subsequent_indent="  > ")
    return rows or [label]
