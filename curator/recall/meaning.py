"""What a term is likely to mean, going by `vocabulary`. Hooks load this module."""

from __future__ import annotations

from curator.recall.vocabulary import EVERYDAY, FUNCTION_CHARACTERS, SUBJECTS, SYNONYMS
from curator.recall.words import is_unspaced, stem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# What sharing a word counts for. An ordinary word counts 1.
EVERYDAY_WORD = 0.5
TECHNICAL_WORD = 1.3
UNSPACED_PAIR = 0.8
# What another word counts for, as a share of the word itself.
SYNONYM = 0.95
SUBJECT = 0.7  # `postgres` in the query, `database` in the claim.
MEMBER = 0.4  # The other way round.


class Meaning:
    """`weight` is what sharing the term counts for. `terms` may stand for it, each with its share."""

    def __init__(self, term: str) -> None:
        related = _related(term) if term.isascii() else {}
        self.terms = {**related, term: 1.0}
        self.is_everyday = _is_everyday(term)
        if is_unspaced(term):
            self.weight = UNSPACED_PAIR * (EVERYDAY_WORD**2 if self.is_everyday else 1)
        else:
            self.weight = EVERYDAY_WORD if self.is_everyday else TECHNICAL_WORD if related else 1.0


def _is_everyday(term: str) -> bool:
    if is_unspaced(term):  # Hiragana mostly spells endings and particles.
        return any(letter in FUNCTION_CHARACTERS or "ぁ" <= letter <= "ゖ" for letter in term)
    return len(term) < (3 if term.isdigit() else 2) or any(_lines_with(term, EVERYDAY))


def _related(term: str) -> dict[str, float]:
    related: dict[str, float] = {}
    for line in _lines_with(term, SUBJECTS):
        subject, *members = line.split()
        if stem(subject) == term:
            related = dict.fromkeys(map(stem, members), MEMBER) | related
        else:
            related[stem(subject)] = SUBJECT
    for line in _lines_with(term, SYNONYMS):
        related |= dict.fromkeys(map(stem, line.split()), SYNONYM)
    return related


def _lines_with(term: str, text: str) -> Iterator[str]:
    """Stemming changes at most the last letter of what it keeps, so the rest can be looked for."""
    start = term[:-1] if len(term) > 3 else term
    at = text.find(start)
    while at > 0:
        if text[at - 1] in " \n" and stem(text[at : at + 24].split(None, 1)[0]) == term:
            yield text[text.rfind("\n", 0, at) + 1 : text.find("\n", at)]
        at = text.find(start, at + 1)
