"""Paths and identifiers in a text. Hooks load this module.

`shop/reviews/scoring.py` and `shop/pricing/rounding.py` share two words and have nothing to do with each
other. So such a name counts whole, and the words inside it count for less than words of their own.
"""

from __future__ import annotations

from curator.recall.words import Terms, split, stem

_LONGEST_NAME = 64


class Names:
    """`whole` has a term for each name. `inner` are the terms that occur only inside of names."""

    def __init__(self, text: str) -> None:
        self.whole: list[str] = []
        self.inner: set[str] = set()
        chunks = text.split()
        names = [chunk for chunk in chunks if _is_name(chunk)]
        if not names:
            return
        for name in names:
            words = split(name.rstrip("/.,;:").rpartition("/")[2])
            if len(words) > 1:
                self.whole.append(stem("".join(words)[:_LONGEST_NAME].lower()))
        inside, outside = Terms(" ".join(names)), Terms(" ".join(set(chunks).difference(names)))
        self.inner = {*inside.main, *inside.parts}.difference(outside.main)


def _is_name(chunk: str) -> bool:
    return ("_" in chunk or "/" in chunk or "." in chunk[1:-2]) and chunk.isascii()
