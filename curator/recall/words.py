"""Cuts text into the words that are indexed and searched for. Hooks load this module."""

from __future__ import annotations

import re

# Whatever is not a letter or digit separates words, except the marks that tell C++ and C# from C.
_ASCII_SEPARATORS = {code: " " for code in range(128) if not chr(code).isalnum()}
_LANGUAGE_NAMES = (("c++", "cpp "), ("c#", "csharp "), ("f#", "fsharp "))
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"


def words(text: str) -> list[str]:
    """Lower-case words in order. An identifier gives its parts as well as itself."""
    found = []
    for word in text.translate(_ASCII_SEPARATORS).split():
        if word.isascii():
            found.append(word.lower())
        else:
            for run in re.findall(f"[{_UNSPACED}]+|[^\\W{_UNSPACED}]+", word.casefold()):
                unspaced = run[0] >= "\u0e00" and len(run) > 1
                found += [run[at : at + 2] for at in range(len(run) - 1)] if unspaced else [run]
    return found
