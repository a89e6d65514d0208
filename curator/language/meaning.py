"""What a term or a prompt is likely to mean, by the tables made from `lexicon/`. Hooks load this module."""

import os
from itertools import pairwise
from math import sqrt

from curator.language.terms import FUNCTION_CHARACTERS, is_katakana, is_unspaced, split, stem

FOLDER = os.path.join(os.path.dirname(__file__), "tables")
LONGEST_LINE = 512  # Bytes.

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
# Wording only tilts a decision: it can neither hide a strong match nor show a very weak one.
LEAST, MOST = -3.0, 2.0
_END_WORDS = 25
_START = "^"


class Table:
    """A sorted file of tab-separated lines, which is searched without being parsed."""

    def __init__(self, name: str) -> None:
        with open(os.path.join(FOLDER, name), "rb") as file:
            self._text = file.read()

    def fields(self, key: str) -> list[str] | None:
        text, start = self._text, f"\n{key}\t".encode(errors="replace")
        # A search through a few lines is quicker than halving down to one.
        low, high = 0, len(text)
        while high - low > 2 * LONGEST_LINE:
            middle = text.rfind(b"\n", 0, (low + high) // 2)
            low, high = (low, middle) if start < text[middle : middle + len(start)] else (middle, high)
        at = text.find(start, low, high)
        return None if at < 0 else text[at + len(start) : text.find(b"\n", at + 1)].decode().split("\t")


_WORDS = Table("words.tsv")


class Meaning:
    """A term's `weight`, which sharing it counts for, and the `terms` that may stand for it, with shares."""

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


def cues(prompt: str) -> dict[str, float]:
    """Returns the prompt's words and pairs of words, each with its share of the whole."""
    words = split(prompt)
    if len(words) > 2 * _END_WORDS:
        del words[_END_WORDS:-_END_WORDS]
    terms = [stem(word.casefold()) for word in words]
    pairs = map(" ".join, pairwise([_START, *terms]))
    return dict.fromkeys([*terms, *pairs], 1 / sqrt(len(set(terms)) + 1))


def leaning(prompt: str) -> float:
    """Returns how much a prompt sounds like work that memory could help with, in log odds.

    "The deploy hangs on staging" does. "Explain how a heap works" and "thanks, go on" do not, whatever words
    they share with a claim. Wording that says nothing gives 0. `python -m lexicon.build` fits the weights.
    """
    weights = Table("intent.tsv")
    found = [(weights.fields(cue), share) for cue, share in cues(prompt).items()]
    total = sum(float(fields[0]) * share for fields, share in found if fields)
    return min(max(total, LEAST), MOST)
