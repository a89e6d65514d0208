"""What every detector is, and how patterns and detect-secrets' plugins are loaded on demand."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from re import Pattern
    from typing import Any

    from validator.secrets.plain import Plain

Hit = tuple[int, int, str]
"""A value's start and end in the plain text, and its kind."""

_patterns: dict[str, Pattern[str]] = {}
_plugins: dict[str, Any] = {}


class Detector:
    """`find` can only match a text that holds one of `triggers`, so it need not run on any other."""

    triggers: tuple[str, ...] = ()

    def find(self, plain: Plain) -> Iterator[Hit]:
        raise NotImplementedError


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def compiled(pattern: str) -> Pattern[str]:
    """With ASCII classes, so that Chinese text beside a token is a word boundary."""
    found = _patterns.get(pattern)
    if found is None:
        import re

        found = _patterns[pattern] = re.compile(pattern, re.ASCII | re.MULTILINE)
    return found


def stock_plugin(name: str) -> Any:
    """One of detect-secrets' plugins, as `module.Class`, made without its settings or filters."""
    if name not in _plugins:
        from importlib import import_module

        # The package first: threads that enter it by different modules can see it half imported.
        import_module("detect_secrets")
        module, _, plugin = name.partition(".")
        _plugins[name] = getattr(import_module(f"detect_secrets.plugins.{module}"), plugin)()
    return _plugins[name]
