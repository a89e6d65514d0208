"""What a term is likely to mean, going by the word lists in `lexicon/`. Hooks load this module."""

from __future__ import annotations

from curator.recall.table import Table
from curator.recall.vocabulary import FUNCTION_CHARACTERS
from curator.recall.words import is_unspaced

EVERYDAY, COMMON, RARE = "everyday", "common", "rare"
# What sharing a word counts for.
WEIGHTS = {EVERYDAY: 0.5, COMMON: 0.77, RARE: 1.0}
UNSPACED_PAIR = 0.7
UNSPACED_FUNCTION_PAIR = 0.11
# What another word counts for, as a share of the word itself.
SYNONYM = 0.7
SUBJECT = 0.55  # `postgres` in the query, `database` in the claim.
# A claim is also indexed under each subject that its words suggest. No word starts like this.
SUBJECT_MARK = "__"

_WORDS = Table("words.tsv")


class Meaning:
    """`weight` is what sharing the term counts for. `terms` may stand for it, each with its share."""

    def __init__(self, term: str) -> None:
        listed = _WORDS.fields(term)
        frequency, synonyms, subjects = listed or (RARE, "", "")
        self.is_name = not listed
        self.is_plain = frequency != RARE
        self.subjects = [SUBJECT_MARK + subject for subject in subjects.split()]
        self.terms = dict.fromkeys(subjects.split(), SUBJECT) | dict.fromkeys(synonyms.split(), SYNONYM)
        self.terms[term] = 1.0
        if is_unspaced(term):  # Hiragana mostly spells endings and particles.
            self.is_everyday = any(each in FUNCTION_CHARACTERS or "ぁ" <= each <= "ゖ" for each in term)
            self.weight = UNSPACED_FUNCTION_PAIR if self.is_everyday else UNSPACED_PAIR
        else:
            self.is_everyday = frequency == EVERYDAY or len(term) < (3 if term.isdigit() else 2)
            self.weight = WEIGHTS[EVERYDAY if self.is_everyday else frequency]
