"""What the page says after a decision."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from curator.curation.decide import Outcome
from curator.errors import CurateError
from curator.model.summary import headline
from curator.model.text import counted
from validator.secrets import mask

_MOST_WARNINGS = 5


class Notice(NamedTuple):
    tone: str  # good, warn or bad
    text: str
    hint: str = ""
    link: str = ""  # The path of the page that tells more.


def notice_of_failure(failure: CurateError) -> Notice:
    return Notice("bad", mask(failure.message), mask(failure.hint))


def warnings(notes: list[str]) -> list[Notice]:
    shown = [Notice("warn", mask(note)) for note in notes[:_MOST_WARNINGS]]
    rest = len(notes) - len(shown)
    return [*shown, Notice("warn", f"And {counted(rest, 'more note')}.")] if rest else shown


def notices_of(outcome: Outcome) -> list[Notice]:
    left = [
        f"Left {counted(number, 'submission')} in the inbox. {why}"
        for why, number in Counter(outcome.left.values()).most_common()
    ]
    done = _done(outcome) if outcome.records else Notice("warn", "Nothing changed.")
    return [done, *warnings(left), *warnings(outcome.notes)]


def _done(outcome: Outcome) -> Notice:
    decided = [change for change in outcome.changes if change.kind == "submission"]
    changed = [claim for claim in outcome.claims if claim.id in outcome.before]
    sentences = [
        f"{state.capitalize()} {counted(number, 'submission')}."
        for state, number in Counter(change.outcome for change in decided).items()
        if state != "pending"
    ]
    if states := Counter(claim.state for claim in changed):
        told = (f"{counted(n, 'claim')} {'is' if n == 1 else 'are'} {state}" for state, n in states.items())
        sentences.append(f"{', '.join(told)}.")
    text = " ".join(sentences) or f"{headline(outcome.changes[0])}."
    link = f"submissions/{decided[0].name}" if len(decided) == 1 else ""
    return Notice("good", mask(text), "Pushed to the remote." if outcome.pushed else "", link)
