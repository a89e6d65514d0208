"""What a term is likely to mean, going by the word lists in `lexicon/`. Hooks load this module."""

from __future__ import annotations

from curator.recall.table import Table
from curator.recall.vocabulary import FUNCTION_CHARACTERS
from curator.recall.words import is_katakana, is_unspaced

EVERYDAY, COMMON, RARE = "everyday", "common", "rare"
# What sharing a word counts for.
WEIGHTS = {EVERYDAY: 0.5, COMMON: 0.77, RARE: 1.0}
# ... multiplied by this for two characters that may or may not be a word, or that are hardly one.
UNSPACED_PAIR = 0.7
FRAGMENT = 0.2
# What another word counts for, as a share of the word itself.
SYNONYM = 0.7
TRANSLATION = 1.0
SUBJECT = 0.55  # `postgres` in the query, `database` in the claim.
HINT = 0.43  # `wiped` in the query, `backup` in the claim.

_WORDS = Table("words.tsv")


class Meaning:
    """`weight` is what sharing the term counts for. `terms` may stand for it, each with its share."""

    def __init__(self, term: str) -> None:
        listed = _WORDS.fields(term)
        frequency, synonyms, subjects, hints = listed or (RARE, "", "", "")
        self.is_name = not listed and not is_unspaced(term)
        self.is_plain = frequency != RARE
        self.terms = dict.fromkeys(hints.split(), HINT) | dict.fromkeys(subjects.split(), SUBJECT)
        for other in synonyms.split():
            self.terms[other] = SYNONYM if other.isascii() == term.isascii() else TRANSLATION
        self.terms[term] = 1.0
        self.is_everyday = frequency == EVERYDAY or _says_little(term, bool(listed))
        self.weight = WEIGHTS[EVERYDAY if self.is_everyday else frequency]
        if is_unspaced(term) and not listed and len(term) <= 2:
            self.weight *= FRAGMENT if self.is_everyday or any(map(is_katakana, term)) else UNSPACED_PAIR


def _says_little(term: str, is_listed: bool) -> bool:
    if is_unspaced(term):  # Hiragana mostly spells endings and particles.
        return not is_listed and any(each in FUNCTION_CHARACTERS or "ぁ" <= each <= "ゖ" for each in term)
    return len(term) < (3 if term.isdigit() else 2)
