"""What a term is likely to mean, going by `vocabulary` and `thesaurus`. Hooks load this module."""

from __future__ import annotations

from curator.recall.thesaurus import SUBJECTS, SYNONYMS
from curator.recall.vocabulary import COMMON, EVERYDAY, FUNCTION_CHARACTERS
from curator.recall.words import is_unspaced, stem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# What sharing a word counts for. A word on no list counts 1.
EVERYDAY_WORD = 0.4
COMMON_WORD = 0.7
UNSPACED_PAIR = 0.7
# ... multiplied by this if the thesaurus knows it.
TECHNICAL = 1.2
# What another word counts for, as a share of the word itself.
SUBJECT = 0.7  # `postgres` in the query, `database` in the claim.
SAME_SUBJECT = 0.4  # `postgres` in the query, `mysql` in the claim.
# A claim is also indexed under each subject that its words suggest. No word starts like this.
SUBJECT_MARK = "__"

# With a space before every word, a search finds only the starts of words.
_EVERYDAY, _COMMON, _SYNONYMS, _SUBJECTS = (
    text.replace("\n", "\n ") for text in (EVERYDAY, COMMON, SYNONYMS, SUBJECTS)
)


class Meaning:
    """`weight` is what sharing the term counts for. `terms` may stand for it, each with its share."""

    def __init__(self, term: str) -> None:
        self.terms: dict[str, float] = {}
        for subject in subjects_of(term):
            self.terms |= {subject: SUBJECT, SUBJECT_MARK + subject: SAME_SUBJECT}
        for line in _lines_with(term, _SYNONYMS):
            self.terms |= dict.fromkeys(map(stem, line.split()), 1.0)
        self.is_everyday = _is_everyday(term)
        if is_unspaced(term):
            self.weight = UNSPACED_PAIR * (EVERYDAY_WORD**2 if self.is_everyday else 1)
        elif self.is_everyday:
            self.weight = EVERYDAY_WORD
        else:
            is_common = any(_lines_with(term, _COMMON))
            self.weight = (COMMON_WORD if is_common else 1) * (TECHNICAL if self.terms else 1)
        self.terms[term] = 1.0


def subjects_of(term: str) -> list[str]:
    return [stem(line.split(None, 1)[0]) for line in _lines_with(term, _SUBJECTS)]


def _is_everyday(term: str) -> bool:
    if is_unspaced(term):  # Hiragana mostly spells endings and particles.
        return any(letter in FUNCTION_CHARACTERS or "ぁ" <= letter <= "ゖ" for letter in term)
    return len(term) < (3 if term.isdigit() else 2) or any(_lines_with(term, _EVERYDAY))


def _lines_with(term: str, text: str) -> Iterator[str]:
    """Stemming changes at most the last letter of what it keeps, so the rest can be looked for."""
    start = f" {term[:-1] if len(term) > 3 else term}"
    at = text.find(start)
    while at > 0:
        if stem(text[at : at + 24].split(None, 1)[0]) == term:
            yield text[text.rfind("\n", 0, at) + 1 : text.find("\n", at)]
        at = text.find(start, at + 1)
