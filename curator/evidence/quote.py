"""Finds a quote in a file: layout may change, words may not."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Scripts from here up (Chinese, Japanese, Korean) are wrapped and quoted at any character.
_UNSPACED = "\u2e80"
_LETTER = r"[^\W\u2e80-\U0010ffff]"
_COMMENT_MARK = r"(?m)^[ \t]*(?:#+:?|//[/!]?|\*(?=\s)|>(?: ?>)*|--(?=\s)|;+|%+)"
_STATEMENT = r"""["']|[\w.\[\]-]+(?: ?[=<>~]?=|\()|[a-z][\w.-]*: \S+$|(?:import|export|const|let|var) """
# Every byte that a change of layout can add or remove.
_LAYOUT = " \t\n\r\v\f\x1c\x1d\x1e\x1f\x85\xa0\u2002\u2003\u2009\u2028\u202f\u3000,\\#:/!*>-;%".encode()
_MOST_NEAR_MISSES = 20_000


class Text:
    """A file's text. Its costly forms are made once, and only for a quote that needs them."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.text = data.decode(errors="replace").removeprefix("\ufeff")
        self.parsed: dict[str, Any] = {}  # By language, for the kinds of evidence that parse it.
        self._skeleton: bytes | None = None
        self._unwrapped: tuple[str, str] | None = None

    def has_quote(self, quote: str) -> bool:
        quote = quote.strip()
        return bool(quote) and self._has(quote) and not self.is_commented_out(quote)

    def is_commented_out(self, quote: str) -> bool:
        """Whether a quote that reads as code is there only as the start of a comment."""
        first = quote.strip().partition("\n")[0].strip()
        marked = any(mark + first in self.text for mark in ("#", "# ", "#  ", "//", "// ", "//  "))
        if not marked or not re.match(_STATEMENT, first):
            return False
        live = (line for line in self.text.split("\n") if not _comments_out(line.lstrip(), first))
        return not Text("\n".join(live).encode())._has(quote.strip())

    def _has(self, quote: str) -> bool:
        if _has_whole(self.text, quote):
            return True
        if self._skeleton is None:
            self._skeleton = self.data.translate(None, _LAYOUT)
        # Most stale quotes end here: they occur nowhere, or only in the places just ruled out.
        skeleton = quote.encode(errors="replace").translate(None, _LAYOUT)
        if self._skeleton.count(skeleton) <= self.text.count(quote):
            return False
        if self._unwrapped is None:
            self._unwrapped = _unwrap(self.text), _unwrap(_comments(self.text))
        everything, comments = self._unwrapped
        if _has_whole(everything, _unwrap(quote)):
            return True
        unmarked = re.sub(_COMMENT_MARK, "", quote)
        return _has_whole(comments, _unwrap(unmarked)) and (
            not re.match(_COMMENT_MARK, quote) or self._starts_a_word(unmarked.split()[0])
        )

    def _starts_a_word(self, word: str) -> bool:
        """What followed a comment's mark must still stand apart: `# env` is not in `# .env`."""
        return word >= _UNSPACED or bool(re.search(rf"(?<![^\s#/*>;%:!]){re.escape(word)}", self.text))


def _comments_out(line: str, code: str) -> bool:
    return line.startswith(("#", "//")) and line.lstrip("#/ \t").startswith(code)


def _unwrap(text: str) -> str:
    """Keeps a space only between two words, and ends each bracketed list with a comma."""
    text = " ".join(text.replace("\\\r\n", " ").replace("\\\n", " ").split())
    text = re.sub(f" (?:(?!{_LETTER})|(?<!{_LETTER} ))", "", text)
    for bracket in ")]}":
        text = text.replace("," + bracket, bracket).replace(bracket, "," + bracket)
    return text


def _comments(text: str) -> str:
    """Only the comment lines, without their marks. Code that was commented out joins no live code."""
    mark = re.compile(_COMMENT_MARK)
    return "\n".join(line[m.end() :] if (m := mark.match(line)) else "\0" for line in text.split("\n"))


def _has_whole(text: str, quote: str) -> bool:
    """`port = 80` is in neither `port = 8080` nor `report = 80`."""
    start = -1
    for _ in range(_MOST_NEAR_MISSES if quote else 0):
        start = text.find(quote, start + 1)
        if start < 0:
            break
        end = start + len(quote)
        before, after = text[max(start - 2, 0) : start], text[end : end + 2]
        if not _runs_on(quote[0], before[::-1]) and not _runs_on(quote[-1], after):
            return True
    return False


def _runs_on(edge: str, beyond: str) -> bool:
    if edge.isdigit() and beyond[:1] == "." and beyond[1:].isdigit():
        return True
    return _is_letter(edge) and _is_letter(beyond[:1])


def _is_letter(character: str) -> bool:
    return character == "_" or (character.isalnum() and character < _UNSPACED)
