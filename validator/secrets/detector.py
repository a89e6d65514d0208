"""What detectors are built from. Patterns and plugins are loaded only when a text needs them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache

from validator.secrets.decoded_text import DecodedText

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SecretSpan = tuple[int, int, str]
"""A value's start and end in the decoded text, and its kind."""

WORD = r"[!#-&(-_a-~]"
ARGUMENT = rf"""(?:"([^"\n]{{1,200}})"|'([^'\n]{{1,200}})'|(?P<bare>{WORD}+))"""


class Detector:
    """Finds one family of secrets. It runs only on a text that holds one of its `triggers`."""

    triggers: frozenset[str] = frozenset()

    def find(self, decoded: DecodedText) -> Iterator[SecretSpan]:
        raise NotImplementedError


class Slot(Detector):
    """Finds a value where syntax reserves a place for a credential: the last group of `pattern`.

    Every match holds one of `triggers`, and `also`.
    """

    def __init__(
        self, kind: str, triggers: str, pattern: str, is_secret: Callable[[str], bool], also: str = ""
    ) -> None:
        self.kind = kind
        self.triggers = frozenset(triggers.split("|"))
        self.also = also
        self.pattern = pattern
        self.is_secret = is_secret

    def find(self, decoded: DecodedText) -> Iterator[SecretSpan]:
        if self.also not in decoded.lower:
            return
        for match in compiled(self.pattern).finditer(decoded.text):
            group = match.lastindex or 0
            value = without_punctuation(match[group]) if match.lastgroup == "bare" else match[group]
            if self.is_secret(value):
                yield match.start(group), match.start(group) + len(value), self.kind


def without_punctuation(word: str) -> str:
    """A word less what belongs to the sentence or the brackets around it."""
    closers = "".join(closer for opener, closer in ("()", "[]", "{}", "<>") if opener not in word)
    if word.endswith("..."):
        return word
    return word.rstrip(".,;:?|\\" + closers).removesuffix("**") if word.strip("*") else word


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Compile a pattern once. Classes are ASCII, so that Chinese text beside a token is a word boundary."""
    return re.compile(pattern, re.ASCII | re.MULTILINE)


@cache
def stock_plugin(name: str) -> Any:
    """Load one of detect-secrets' plugins, named as `module.Class`, without its settings or filters.

    Every plugin imports `requests`, so even one costs many times Python's start-up.
    """
    from importlib import import_module

    # The package first: threads that enter it by different modules can see it half imported.
    import_module("detect_secrets")
    module, _, plugin = name.partition(".")
    return getattr(import_module(f"detect_secrets.plugins.{module}"), plugin)()
