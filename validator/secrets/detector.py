"""What detectors are built from. Patterns and plugins are loaded only when a text needs them."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from re import Pattern
    from typing import Any

    from validator.secrets.decoded_text import DecodedText

SecretSpan = tuple[int, int, str]
"""A value's start and end in the decoded text, and its kind."""

WORD = r"[!#-&(-_a-~]"
ARGUMENT = rf"""(?:"([^"\n]{{1,200}})"|'([^'\n]{{1,200}})'|(?P<bare>{WORD}+))"""

_patterns: dict[str, Pattern[str]] = {}
_plugins: dict[str, Any] = {}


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


def compiled(pattern: str) -> Pattern[str]:
    """Compile a pattern once. Classes are ASCII, so that Chinese text beside a token is a word boundary."""
    found = _patterns.get(pattern)
    if found is None:
        import re

        found = _patterns[pattern] = re.compile(pattern, re.ASCII | re.MULTILINE)
    return found


def stock_plugin(name: str) -> Any:
    """Load one of detect-secrets' plugins, named as `module.Class`, without its settings or filters.

    Every plugin imports `requests`, so even one costs many times Python's start-up.
    """
    if name not in _plugins:
        from importlib import import_module

        # The package first: threads that enter it by different modules can see it half imported.
        import_module("detect_secrets")
        module, _, plugin = name.partition(".")
        _plugins[name] = getattr(import_module(f"detect_secrets.plugins.{module}"), plugin)()
    return _plugins[name]
