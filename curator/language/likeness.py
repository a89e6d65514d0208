"""Tells from two claims' wording whether they repeat or contradict each other. A hint, never a decision.

Notes in one list share most of their words and are still distinct. So two claims are related only if, apart
from one value or a denial, all words of one are in the other.
"""

import re

from curator.language.terms import Terms

DUPLICATE, CONTRADICTION = "duplicate", "contradiction"
_RENUMBERED, _DENIED = "the same subject with another number", "one denies what the other says"

_NUMBER = r"(?<![a-z\d.])v?(\d+(?:\.\d+)*)(?:\.x\b)?"
_NUMERALS = {w: str(n) for n, w in enumerate(Terms("two three four five six seven eight nine ten").main, 2)}
# Where a claim was seen is no part of what it says, as in "(src/net.py:3)".
_REFERENCE = r"\((?:see )?`?[\w./-]+\.[a-z]+(?::\d+(?:-\d+)?)?`?\)"
_NEGATION = (
    r"\b(?:no longer|not|never|no|cannot|avoid|without)\b(?!-)|\b\w+n['’]t\b"
    r"|不要|不再|不能|不|没有|沒有|禁止|ない"
)
# "Use pnpm, not npm" denies nothing about pnpm.
_REJECTED_CHOICE = r"(?:, (?:and )?(?:not|never)| instead of| rather than) \S+(?= |$)"
_CHOICE = r"\b(?:[Uu]ses?|[Pp]refers?|(?:is|are|in)(?= [A-Z`])) (\S+(?: [A-Z\d]\S*)?)(?=$| (?:for|as|to|in) )"
# Imported claims start with the headings that they stood under, as in "Testing > Unit: ".
_HEADINGS = r"(?:[^`:：]|`[^`]*`)+(?:: |：)"
_CODE = r"`[^`]*`|\S*\w[/_.]\w\S*|--\S+"
_NAME = rf"{_CODE}|(?<=\w )[A-Z]\w+"
# The same words say something else about another occasion: a day in a log, or a step in another order.
_OCCASION = r"^\W*(\d{4}-[\d: -]+)|\b(before|after|over) (?:(?:the|an?|each|every|you|making) )*\W?(\w\w)"
# Each of the first is read as the denial of the second.
_NEGATIVE = Terms("disabled false forbidden optional unsupported unsafe excluded").main
_POSITIVE = Terms("enabled true allowed required supported safe included").main
_OPPOSITES = dict(zip(_NEGATIVE, _POSITIVE, strict=True))
_PLAIN_WORDS = frozenset(Terms("use prefer keep live make sure ensure need require currently project").main)
_WORDS_THAT_STAND_ALONE = 5


class Wording:
    """What a claim says: its words in order, its numbers, and whether it denies."""

    __slots__ = ("bag", "denies", "headings", "numbers", "setting", "statement", "words")

    def __init__(self, text: str) -> None:
        found = re.match(_HEADINGS, text)
        self.headings = found[0].casefold() if found else ""
        self.statement = re.sub(f"{_REJECTED_CHOICE}|{_REFERENCE}", "", text[found.end() if found else 0 :])
        kept = self.statement.casefold()
        kept, denials = re.subn(_NEGATION, "" if not kept.isascii() else " ", kept)
        denials += bool(re.search(_NEGATION, self.headings.rpartition(" > ")[2]))
        self.numbers = re.findall(_NUMBER, kept)
        self.words: list[str] = []
        for term in Terms(re.sub(_NUMBER, " ", kept)).main:
            if term in _NUMERALS:
                self.numbers.append(_NUMERALS[term])
            else:
                denials += term in _OPPOSITES
                self.words.append(_OPPOSITES.get(term, term))
        self.denies = denials % 2 == 1
        self.setting = frozenset(Terms(self.headings).main)
        self.bag = frozenset(self.words) - _PLAIN_WORDS

    def terms_in(self, pattern: str) -> set[str]:
        return set(Terms(" ".join(re.findall(pattern, self.statement)).casefold()).main)

    def words_beyond(self, other: "Wording") -> set[str]:
        """Returns its words that `other` lacks. Postgres agrees with PostgreSQL."""
        spellings = [word for word in other.bag - self.bag if len(word) > 5]
        return {
            word
            for word in self.bag - other.bag - other.setting
            if not any(len(word) > 5 and (word.startswith(s) or s.startswith(word)) for s in spellings)
        }

    def numbers_beyond(self, other: "Wording") -> int:
        """Counts its numbers that `other` lacks. Version 3.11 agrees with version 3."""
        return sum(
            not any(f"{number}.".startswith(f"{n}.") or n.startswith(f"{number}.") for n in other.numbers)
            for number in self.numbers
        )


def compare(one: Wording, other: Wording, *, close_in_meaning: bool = False) -> tuple[str, str] | None:
    """Returns the relation and the reason for it, if there is one."""
    shared = len(one.bag & other.bag)
    if 3 * shared < min(len(one.bag), len(other.bag)) and not close_in_meaning:
        return None
    ours, theirs = one.words_beyond(other), other.words_beyond(one)
    renumbered, denied = min(one.numbers_beyond(other), other.numbers_beyond(one)), one.denies != other.denies
    if renumbered + denied > 1:  # "Shard 1 has port 81" and "Shard 2 has port 82" differ twice.
        return None
    clash = _RENUMBERED if renumbered else _DENIED if denied else ""
    if one.headings and other.headings:
        # The notes of one list are meant to differ. Under "Web" and "API", a short one is about two things.
        in_one_list = one.headings == other.headings and clash and not (ours or theirs)
        repeated = one.headings != other.headings and not clash and shared >= _WORDS_THAT_STAND_ALONE
        alike = in_one_list or (repeated and _adds_little(one, other, ours, theirs))
    elif ours and theirs and ours <= one.terms_in(_CHOICE) and theirs <= other.terms_in(_CHOICE):
        is_swapped = shared and not (clash or one.denies)
        return (CONTRADICTION, "the same subject with another name") if is_swapped else None
    elif close_in_meaning and ours and theirs:
        alike = not (ours & one.terms_in(_NAME) or theirs & other.terms_in(_NAME))
    else:
        alike = _adds_little(one, other, ours, theirs, clash)
    if not alike or _differ_in(_OCCASION, one, other) or _differ_in("`[^`0-9]+`", one, other):
        return None
    why = "close in meaning" if ours and theirs else "nearly the same words"
    return (CONTRADICTION, clash) if clash else (DUPLICATE, why)


def _adds_little(one: Wording, other: Wording, ours: set[str], theirs: set[str], clash: str = "") -> bool:
    """Tells whether at most one has words of its own, and these leave the subject as it is."""
    fuller, plainer, added = (one, other, ours) if ours else (other, one, theirs)
    shared = len(fuller.bag & (plainer.bag | plainer.setting) | plainer.bag & fuller.setting)
    if not added or (ours and theirs):
        return not added and shared > 0
    if plainer.denies and not fuller.denies:  # "Never use pnpm" covers "Use pnpm for installs".
        return len(added) <= len(fuller.bag & plainer.bag)
    narrows = added & fuller.terms_in(_CODE) or (clash and fuller.words[0] in added)
    return not narrows and len(added) + 2 <= shared + len(plainer.numbers)


def _differ_in(pattern: str, one: Wording, other: Wording) -> bool:
    ours, theirs = (set(re.findall(pattern, each.statement.casefold())) for each in (one, other))
    return bool(ours - theirs and theirs - ours)
