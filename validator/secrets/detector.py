"""The text that detectors read, and the detector that runs each row of slots.toml."""

import re
from collections.abc import Iterator
from typing import Any

from validator.pattern_file import PatternFile
from validator.secrets import value_checks as checks

_Span = tuple[int, int]
SecretSpan = tuple[int, int, str]
"""A value's start and end in the decoded text, and its kind."""

SLOTS = PatternFile(__file__, "slots.toml", checks.FLAGS)

_INVISIBLE = "\xad\u034f\u180e\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e"
_INVISIBLE += "\u2060\u2061\u2062\u2063\u2064\u2066\u2067\u2068\u2069\ufe0e\ufe0f\ufeff"
# Invisible characters, terminal colours, and the backslashes of Markdown and JSON escapes.
_UNSEEN = rf"""[{_INVISIBLE}]+|\x1b\[[0-9;]{{0,20}}m|\\{{1,3}}(?=[-_*.+=/"'`#!~|&$\[\]()])"""
# One character for one, so that offsets hold. A dotted capital I would grow in lower case.
_LOOKALIKES = str.maketrans("‘’“”「」\xa0\u202f\u3000\u2010\u2011İ", '\'\'""""   --I')
_LOOKALIKES.update({0xFEE0 + code: code for code in range(0x21, 0x7F)})

_TOKEN_BYTES = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.+/=:~"
_TOKENS_ONLY = bytes(byte if byte in _TOKEN_BYTES else 32 for byte in range(256))
_SHORTEST_TOKEN = 19


class DecodedText:
    """A text as a reader sees it, without its escapes, invisible characters and lookalikes.

    `text` is what detectors read, and `lower` is the same in lower case, at the same offsets.
    `long_words` holds the runs of token characters that are long enough to be a token.
    """

    __slots__ = ("_gaps", "_removed", "long_words", "lower", "text")

    def __init__(self, original: str) -> None:
        self._gaps: list[int] = []
        self._removed = [0]
        text = original if original.isascii() else original.translate(_LOOKALIKES)
        if "\\" in text or "\x1b" in text or not (text.isascii() or set(_INVISIBLE).isdisjoint(text)):
            text = self._without_unseen(text)
        self.text = text
        self.lower = text.lower()
        words = text.encode("ascii", "replace").translate(_TOKENS_ONLY).split()
        self.long_words = b" ".join([word for word in words if len(word) >= _SHORTEST_TOKEN]).decode()

    def _without_unseen(self, text: str) -> str:
        unseen = re.compile(_UNSEEN)
        for match in unseen.finditer(text):
            self._gaps.append(match.start() - self._removed[-1])
            self._removed.append(self._removed[-1] + len(match[0]))
        return unseen.sub("", text)

    def original_span(self, start: int, end: int) -> _Span:
        from bisect import bisect_left, bisect_right

        return (
            start + self._removed[bisect_right(self._gaps, start)],
            end + self._removed[bisect_left(self._gaps, end)],
        )


class Detector:
    """Finds one family of secrets. It runs only on a text that holds one of its `triggers`."""

    triggers: frozenset[str] = frozenset()

    def find(self, decoded: DecodedText) -> Iterator[SecretSpan]:
        raise NotImplementedError


class Slot(Detector):
    """Finds the values of one row of slots.toml, which explains the keys."""

    def __init__(self, row: dict[str, Any]) -> None:
        self.row = row
        self.triggers = frozenset(row["triggers"].replace("\\t", "\t").split("|"))

    def find(self, decoded: DecodedText) -> Iterator[SecretSpan]:
        if self.row.get("also", "") not in decoded.lower:
            return
        text, spans = decoded.text, [(0, len(decoded.text))]
        for name in self.row.get("within", "").split():
            spans = [match.span(group) for match, group in _matches(getattr(SLOTS, name), text, spans)]
        for match, group in _matches(SLOTS.compile(self.row["pattern"]), text, spans):
            value = without_punctuation(match[group]) if match.lastgroup == "bare" else match[group]
            if self._is_secret(match.groupdict().get("sample", value)):
                yield match.start(group), match.start(group) + len(value), self.row["kind"]

    def _is_secret(self, value: str) -> bool:
        shortest = [self.row["shortest"]] if "shortest" in self.row else []
        return "check" not in self.row or getattr(checks, self.row["check"])(value, *shortest)


def _matches(pattern: re.Pattern[str], text: str, spans: list[_Span]) -> Iterator[tuple[re.Match[str], int]]:
    """Each match inside the spans in which a group took part, with the last such group."""
    for span in spans:
        yield from ((match, match.lastindex) for match in pattern.finditer(text, *span) if match.lastindex)


def without_punctuation(word: str) -> str:
    """A word less what belongs to the sentence or the brackets around it."""
    closers = "".join(closer for opener, closer in ("()", "[]", "{}", "<>") if opener not in word)
    if word.endswith("..."):
        return word
    return word.rstrip(".,;:?|\\" + closers).removesuffix("**") if word.strip("*") else word
