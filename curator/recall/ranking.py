"""Ranks claims against a query or a prompt, at a cost that does not grow with the store.

A claim scores by the information in the words that it shares with the query. `benchmarks/recall_quality.py`
measures the effect of the weights here. Hooks load this module.
"""

from __future__ import annotations

import json
from math import log

from curator.recall.vocabulary import EVERYDAY, FUNCTION_CHARACTERS, SUBJECTS, SYNONYMS
from curator.recall.words import Terms, is_unspaced, stem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from curator.memory.claim import Claim
    from curator.recall.cache import Cache

RETIRED = 0
ALL_CLAIMS = ""

# What a word counts for, as a share of an exact match of an uncommon word in the claim's text.
EVERYDAY_WORD = 0.4
PART = 0.6
SYNONYM = 0.85
SUBJECT = 0.5
SIBLING = 0.25
UNSPACED_PAIR = 0.8
LEAD = 1.2
LEAD_TERMS = 3
NAME = 1.2
NEAR = 0.9
DETAIL = 0.6
# Information, in nats, that is added for two words side by side, and for a whole alias.
PHRASE = 1.5
ALIAS = 4.0
# A store says little about how rare a word is until it has about this many claims.
PRIOR_CLAIMS = 100
LEAST_RARITY = 2.0
MOST_RARITY = 6.0
USUAL_LENGTH = 12
LENGTH_PENALTY = 0.05

_END_CHARACTERS = 800
_MOST_TERMS = 24
_POSTINGS = 3000
_SHORTLIST = 30


def shelf_of(audience: str, *, on_request: bool = False) -> int:
    """Current claims are indexed by audience, with tier 3 apart, so that a hook reads only its own."""
    return 2 * (int.from_bytes(audience.encode(errors="replace")) % 1_000_000_000_039 + 1) + on_request


def shelf_token(shelf: int) -> str:
    return f"_{shelf:x}"


class Hit:
    """A claim by its number in the cache, with the terms of the query that it matches."""

    def __init__(self, number: int, score: float, matched: frozenset[str], aliased: bool, head: str) -> None:
        self.number = number
        self.score = score
        self.matched = matched
        self.aliased = aliased
        self.head = head

    def claim(self, cache: Cache) -> Claim:
        return cache.claims("number = ?", self.number)[0]


class Query:
    def __init__(
        self,
        cache: Cache,
        text: str,
        shelves: Iterable[int] | None = None,
        *,
        include_retired: bool = False,
        guess: Callable[[str], dict[str, float]] | None = None,
    ) -> None:
        """Without `shelves`, all current claims count. `guess` gives other terms that a term may mean."""
        self._cache = cache
        self._choose_shelves(shelves, include_retired)
        self.terms = terms = Terms(_ends(text))
        shares = {**dict.fromkeys(terms.parts, PART), **dict.fromkeys(terms.main, 1.0)}
        shares = {term: share * _share(term) for term, share in shares.items()}
        meanings = {term: {**(guess(term) if guess else {}), **_related(term), term: 1.0} for term in shares}
        self._counts = self._count({other for others in meanings.values() for other in others})
        self.size = self._counts.pop(ALL_CLAIMS, 0)
        self.shares = shares
        self._pairs = set(zip(terms.main, terms.main[1:], strict=False))
        # For each indexed term, the term of the query that it best stands for, and what it is worth.
        self._worth: dict[str, tuple[float, str]] = {}
        for term, others in meanings.items():
            for other in others.keys() & self._counts.keys():
                if other == term or other not in shares:
                    rarity = min(self._rarity(term), self._rarity(other))
                    worth = (shares[term] * others[other] * rarity, term)
                    self._worth[other] = max(worth, self._worth.get(other, worth))

    def hits(self, wanted: int, where: str = "") -> list[Hit]:
        """Best first, at least `wanted` if so many match."""
        numbers = self._shortlist(_SHORTLIST + wanted, where or self._filter)
        rows = self._cache.db.execute(
            "SELECT rowid, head, names, cues, near, rest FROM fulltext WHERE rowid IN (SELECT value FROM json_each(?))",
            [json.dumps(numbers)],
        )
        return sorted((self._score(*row) for row in rows), key=lambda hit: (-hit.score, hit.head))

    def hits_apart(self, wanted: int, groups: list[list[int]]) -> list[list[Hit]]:
        """The hits on each group of shelves, and then those on all other shelves."""
        others = " NOT ({})".format(" OR ".join(shelf_token(shelf) for group in groups for shelf in group))
        return [self.hits(wanted, where) for where in (*map(_on_shelves, groups), others)]

    def holding(self, terms: Iterable[str], limit: int, where: str = "") -> list[int]:
        """The numbers of claims that hold all these terms."""
        # Terms consist of letters and digits, so quoting makes any of them safe.
        match = " AND ".join(f'"{term}"' for term in terms) + (where or self._filter)
        query = "SELECT json_group_array(rowid) FROM (SELECT rowid FROM fulltext(?) LIMIT ?)"
        numbers: list[int] = json.loads(self._cache.value(query, match, limit))
        return numbers

    def _choose_shelves(self, shelves: Iterable[int] | None, include_retired: bool) -> None:
        if shelves is not None:
            chosen = list(shelves)
            self._filter, self._where = _on_shelves(chosen), f"shelf IN ({','.join(map(str, chosen))})"
        elif include_retired:
            self._filter, self._where = "", "1"
        else:
            self._filter, self._where = f" NOT {shelf_token(RETIRED)}", f"shelf != {RETIRED}"

    def _count(self, terms: set[str]) -> dict[str, int]:
        query = f"""SELECT term, sum(claims) FROM terms
            WHERE term IN (SELECT value FROM json_each(?)) AND +{self._where} GROUP BY term"""
        return dict(self._cache.db.execute(query, [json.dumps([ALL_CLAIMS, *terms], ensure_ascii=False)]))

    def _rarity(self, term: str) -> float:
        rarity = log((self.size + PRIOR_CLAIMS) / self._counts.get(term, 1))
        return min(max(rarity, LEAST_RARITY), MOST_RARITY)

    def _shortlist(self, length: int, where: str) -> list[int]:
        """Add up the most telling terms, for as long as reading their claims is cheap."""
        terms = sorted(self._worth, key=lambda term: (-self._worth[term][0], self._counts[term], term))
        scores: dict[int, float] = {}
        unread, budget = [], _POSTINGS
        for term in terms[:_MOST_TERMS]:
            if self._counts[term] > budget:
                unread.append(term)
                continue
            budget -= self._counts[term]
            worth = self._worth[term][0]
            for number in self.holding([term], -1, where):
                scores[number] = scores.get(number, 0.0) + worth
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:length]
        if unread:
            best += self._holding_most(
                [term for term in terms if self._worth[term][1] == term] or terms, length, where
            )
        return best

    def _holding_most(self, terms: list[str], length: int, where: str) -> list[int]:
        """Where words are too common to read one by one, let the index intersect them."""
        numbers: list[int] = []
        for count in sorted({min(count, len(terms)) for count in (8, 4, 3, 2, 1)}, reverse=True):
            numbers += self.holding(terms[:count], length, where)
            if len(numbers) >= length:
                break
        return numbers

    def _score(self, number: int, head: str, names: str, cues: str, near: str, rest: str) -> Hit:
        words = head.split()
        matched: dict[str, float] = {}
        fields = (
            (1.0, words + cues.split()),
            (LEAD, words[:LEAD_TERMS]),
            (NAME, names.split()),
            (NEAR, near.split()),
            (DETAIL, rest.split()),
        )
        for share, terms in fields:
            for term in self._worth.keys() & terms:
                worth, asked = self._worth[term]
                matched[asked] = max(matched.get(asked, 0.0), share * worth)
        shared = sum(sorted(matched.values()))  # In a fixed order, so that rounding is the same every time.
        score = shared / (1 + LENGTH_PENALTY * (max(len(words), USUAL_LENGTH / 2) / USUAL_LENGTH - 1))
        if len(matched) > 1:
            pairs = self._pairs.intersection(zip(words, words[1:], strict=False))
            score += PHRASE * min(2, sum(not is_unspaced(first) for first, _ in pairs))
        aliased = bool(cues) and any(
            alias and matched.keys() >= set(alias) for alias in map(str.split, cues.split(","))
        )
        return Hit(number, score + ALIAS * aliased, frozenset(matched), aliased, head)


def _on_shelves(shelves: Iterable[int]) -> str:
    tokens = " OR ".join(map(shelf_token, shelves))
    return f" AND ({tokens})" if tokens else ""


def _ends(text: str) -> str:
    """People put their request before or after what they paste."""
    if len(text) <= 2 * _END_CHARACTERS:
        return text
    return f"{text[:_END_CHARACTERS]} {text[-_END_CHARACTERS:]}"


def _share(term: str) -> float:
    if is_unspaced(term):
        functional = any(letter in FUNCTION_CHARACTERS or "ぁ" <= letter <= "ゖ" for letter in term)
        return EVERYDAY_WORD / 2 if functional else UNSPACED_PAIR
    everyday = len(term) < 2 or (term.isdigit() and len(term) < 3) or any(_lines_with(term, EVERYDAY))
    return EVERYDAY_WORD if everyday else 1.0


def _related(term: str) -> dict[str, float]:
    related: dict[str, float] = {}
    if term.isascii():
        for line in _lines_with(term, SUBJECTS):
            subject, *members = map(stem, line.split())
            related |= dict.fromkeys(members, SUBJECT if subject == term else SIBLING) | {subject: SUBJECT}
        for line in _lines_with(term, SYNONYMS):
            related |= dict.fromkeys(map(stem, line.split()), SYNONYM)
    return related


def _lines_with(term: str, text: str) -> Iterator[str]:
    """Stemming changes at most the last letter of what it keeps, so the rest can be looked for."""
    start = term[:-1] if len(term) > 4 else term
    at = text.find(start)
    while at > 0:
        if text[at - 1] in " \n" and stem(text[at : at + 24].split(None, 1)[0]) == term:
            yield text[text.rfind("\n", 0, at) + 1 : text.find("\n", at)]
        at = text.find(start, at + 1)
