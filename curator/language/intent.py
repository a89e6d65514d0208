"""How much a prompt sounds like work that memory could help with. Hooks load this module.

"The deploy hangs on staging" does. "Explain how a heap works" and "thanks, go on" do not, whatever words they
share with a claim. The weights are fitted by `python -m lexicon.build`.
"""

from itertools import pairwise
from math import sqrt

from curator.language.meaning import Table
from curator.language.terms import split, stem

# Wording only tilts a decision: it can neither hide a strong match nor show a very weak one.
LEAST, MOST = -3.0, 2.0
_END_WORDS = 25
_START = "^"


def cues(prompt: str) -> dict[str, float]:
    """Returns the prompt's words and pairs of words, each with its share of the whole."""
    words = split(prompt)
    if len(words) > 2 * _END_WORDS:
        del words[_END_WORDS:-_END_WORDS]
    terms = [stem(word.casefold()) for word in words]
    pairs = map(" ".join, pairwise([_START, *terms]))
    return dict.fromkeys([*terms, *pairs], 1 / sqrt(len(set(terms)) + 1))


def leaning(prompt: str) -> float:
    """Returns how much it sounds like such work, in log odds. Wording that says nothing gives 0."""
    weights = Table("intent.tsv")
    found = [(weights.fields(cue), share) for cue, share in cues(prompt).items()]
    total = sum(float(fields[0]) * share for fields, share in found if fields)
    return min(max(total, LEAST), MOST)
