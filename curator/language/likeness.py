"""Tells from two claims' wording whether they repeat or contradict each other. A hint, never a decision."""

import re

from curator.language.terms import Terms, is_unspaced, stem

DUPLICATE, CONTRADICTION = "duplicate", "contradiction"

_NUMBER = r"(?<![a-z\d.])v?(\d+(?:\.\d+)*)"
_NUMBER_WORDS = {
    stem(word): str(value)
    for value, word in enumerate(["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], 2)
}
# Where a claim was seen is no part of what it says, as in "(src/net.py:3)".
_REFERENCE = r"\((?:see )?`?[\w./-]+\.[a-z]+(?::\d+(?:-\d+)?)?`?\)"
_NEGATION = (
    r"\b(?:no longer|not|never|no|cannot|avoid|without)\b(?!-)|\b\w+n['’]t\b"
    r"|不要|不再|不能|不|没有|沒有|禁止|ない"
)
# "Use pnpm, not npm" denies nothing about pnpm.
_REJECTED_CHOICE = r"(?:, (?:and )?(?:not|never)| instead of| rather than) \S+(?= |$)"
_SETS_UP_A_CHOICE = r"(?:always |we )?(?:use|prefer|run|pin)\b|(?:the |our )?\S+ (?:is|are)\b"
# Each is read as the denial of its opposite.
_OPPOSITES = {
    stem(word): stem(opposite)
    for word, opposite in {
        "disabled": "enabled",
        "false": "true",
        "forbidden": "allowed",
        "optional": "required",
        "unsupported": "supported",
        "unsafe": "safe",
        "excluded": "included",
    }.items()
}
_PLAIN_VERBS = frozenset(map(stem, ("use", "always", "must", "should", "currently", "now")))


class Wording:
    """What a claim says: its words in order, its numbers, and whether it denies."""

    __slots__ = ("bag", "denies", "numbers", "text", "words")

    def __init__(self, text: str) -> None:
        self.text = text.casefold()
        kept = re.sub(f"{_REJECTED_CHOICE}|{_REFERENCE}", " ", self.text)
        kept, denials = re.subn(_NEGATION, "" if not kept.isascii() else " ", kept)
        self.numbers = re.findall(_NUMBER, kept)
        self.words: list[str] = []
        terms = Terms(re.sub(_NUMBER, " ", kept))
        for term in terms.main:
            if term in _NUMBER_WORDS:
                self.numbers.append(_NUMBER_WORDS[term])
            else:
                denials += term in _OPPOSITES
                self.words.append(_OPPOSITES.get(term, term))
        self.denies = denials % 2 == 1
        self.bag = frozenset(self.words) - _PLAIN_VERBS

    def lead(self, others: frozenset[str]) -> int:
        """Counts its words before the first that `others` lacks."""
        return next((at for at, word in enumerate(self.words) if word in self.bag - others), len(self.words))


def compare(one: Wording, other: Wording) -> tuple[str, str] | None:
    """Returns the relation and the reason for it, if there is one."""
    shared = len(one.bag & other.bag)
    if not shared or 3 * shared < max(len(one.bag), len(other.bag)):
        return None
    ours, theirs = _unmatched(one.bag - other.bag, other.bag - one.bag)
    shared = len(one.bag) - len(ours)
    alike = 2 * shared / (len(one.bag) + len(other.bag))
    lead = min(one.lead(one.bag - ours), other.lead(other.bag - theirs))
    swapped = bool(ours and theirs)
    if swapped and _is_another_subject(one, other, lead, ours, theirs):
        return None
    if (clash := clash_between(one, other)) and alike >= (0.75 if swapped else 0.6):
        return None if _differ_twice(one, other) else (CONTRADICTION, clash)
    if clash:
        return None
    most = 4 if swapped and is_unspaced(min(ours)) else 2
    if swapped and max(len(ours), len(theirs)) <= most and _fill_one_slot(one, other, ours, theirs):
        return CONTRADICTION, "the same subject with another name"
    return (DUPLICATE, "nearly the same words") if alike >= 0.7 else None


def clash_between(one: Wording, other: Wording) -> str:
    if _other_numbers(one, other) and _other_numbers(other, one):
        return "" if one.denies != other.denies else "the same subject with another number"
    return "one denies what the other says" if one.denies != other.denies else ""


def _other_numbers(one: Wording, other: Wording) -> list[str]:
    """Returns the numbers of `one` that `other` lacks. Version 3.11 agrees with version 3."""
    return [
        number
        for number in one.numbers
        if not any(f"{number}.".startswith(f"{n}.") or n.startswith(f"{number}.") for n in other.numbers)
    ]


def _differ_twice(one: Wording, other: Wording) -> bool:
    """Tells whether a number in the subject differs too: "shard 1 has port 81", "shard 2 has port 82"."""
    differing = _other_numbers(one, other)
    return len(differing) > 1 and bool(
        re.match(rf"(?:the )?[\w-]+?[ #-]{re.escape(differing[0])}\b", one.text)
    )


def _is_another_subject(one: Wording, other: Wording, lead: int, ours: set[str], theirs: set[str]) -> bool:
    """Tells whether the first words differ, and are not merely in another order."""
    is_choice = re.match(_SETS_UP_A_CHOICE, one.text) and re.match(_SETS_UP_A_CHOICE, other.text)
    if lead >= (1 if is_choice else 2):
        return False
    return one.words[lead] in ours and other.words[lead] in theirs


def _fill_one_slot(one: Wording, other: Wording, ours: set[str], theirs: set[str]) -> bool:
    """Tells whether the differing words stand at the same place in otherwise equal sentences."""
    return one.denies == other.denies and _outline(one, ours) == _outline(other, theirs)


def _outline(wording: Wording, differing: set[str]) -> list[str]:
    marked = ["" if word in differing else word for word in wording.words if word in wording.bag]
    return [word for at, word in enumerate(marked) if word or not at or marked[at - 1]]


def _unmatched(ours: frozenset[str], theirs: frozenset[str]) -> tuple[set[str], set[str]]:
    """Leaves out the words that are two spellings of one, like postgres and postgresql."""
    left, right = set(ours), set(theirs)
    for word in sorted(word for word in ours if len(word) > 4 and word.isalpha()):
        if near := sorted(each for each in right if each[:4] == word[:4] and each.isalpha()):
            from rapidfuzz import fuzz, process

            if found := process.extractOne(word, near, scorer=fuzz.ratio, score_cutoff=75):
                left.remove(word)
                right.remove(found[0])
    return left, right
