"""The indexed terms that a term may be the start of, or a slip for. Hooks load this module."""

from __future__ import annotations

import json

from curator.recall.words import is_unspaced

TYPE_CHECKING = False
if TYPE_CHECKING:
    from curator.recall.cache import Cache

# What a guess counts for, as a share of the word itself.
COMPLETION = 0.6
TYPO = 0.7

_LETTERS = "abcdefghijklmnopqrstuvwxyz"


class Guesser:
    def __init__(self, cache: Cache, most_slips: int, *, completes_words: bool) -> None:
        """Looking for a slip is slow, so it is done for `most_slips` terms only.

        In a query a known word may be the start of a longer one. In a prompt it is meant as it stands.
        """
        self._cache = cache
        self._slips_left = most_slips
        self._completes_words = completes_words

    def guesses(self, term: str, *, is_known_word: bool) -> dict[str, float]:
        if len(term) < 3 or is_unspaced(term) or (is_known_word and not self._completes_words):
            return {}
        longer = self._cache.column(
            "SELECT DISTINCT term FROM terms WHERE term >= ?1 AND term < ?1 || char(1114111) LIMIT 6", term
        )
        if term in longer and len(term) < 5:
            return {}
        guesses = dict.fromkeys(longer, COMPLETION)
        if len(term) > 4 and term.isalpha() and not is_known_word:
            guesses |= dict.fromkeys((term[:end] for end in range(5, len(term))), COMPLETION)
            if not longer and self._slips_left:
                self._slips_left -= 1
                guesses |= dict.fromkeys(self._one_slip_away(term), TYPO)
        return guesses

    def _one_slip_away(self, term: str) -> list[str]:
        """Few people slip on the first letter, and it confines the look-up to a few pages."""
        cuts = [(term[:at], term[at:]) for at in range(1, min(len(term), 16) + 1)]
        variants = [start + end[1:] for start, end in cuts]
        variants += [start + end[1::-1] + end[2:] for start, end in cuts]
        variants += [start + new + end[gone:] for start, end in cuts for new in _LETTERS for gone in (0, 1)]
        query = "SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM terms WHERE term = value)"
        return self._cache.column(query, json.dumps(variants))
