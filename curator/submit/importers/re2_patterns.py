"""Rewrites Python's regular expressions for RE2, which has no look-around.

Only a pattern's ends can be rewritten, and only its verdict is kept: the match may be longer.
"""

import re

_FLAGS = re.compile(r"\(\?[aimsu]+\)")
_LITERAL = r"(?:[^\\()\[\]{}.*+?^$|]|\\[^A-Za-z0-9])+"
_ALTERNATIVES = rf"({_LITERAL}(?:\|{_LITERAL})*)"
_NOT_AFTER = re.compile(rf"(?:\\b)?\(\?<!{_ALTERNATIVES}\)")
_NOT_BEFORE = re.compile(rf"\(\?!{_ALTERNATIVES}\)$")
_GROUPED = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|[()|]")


def for_re2(pattern: str) -> str:
    """An equal pattern if there is one; else one that RE2 will refuse."""
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError):
        return "".join(map(_escaped, pattern))  # Epitype takes a broken pattern as plain words.
    flags = found[0] if (found := _FLAGS.match(pattern)) else ""
    core = re.sub(r"\\(?:u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|.)", _respelled, pattern[len(flags) :])
    if not _has_top_level_choice(core):
        core = _without_look_around(core, ignores_case="i" in flags)
    return re.sub("[au]", "", flags).replace("(?)", "") + core


def _respelled(escape: re.Match[str]) -> str:
    if number := escape[1] or escape[2]:
        return _escaped(chr(int(number, 16)))
    return r"\z" if escape[0] == r"\Z" else escape[0] if escape[0].isascii() else escape[0][1]


def _has_top_level_choice(pattern: str) -> bool:
    depth = 0
    for token in _GROUPED.findall(pattern):
        depth += (token == "(") - (token == ")")
        if token == "|" and not depth:
            return True
    return False


def _without_look_around(core: str, ignores_case: bool) -> str:
    def words(alternatives: str) -> list[str]:
        texts = [re.sub(r"\\(.)", r"\1", each) for each in re.findall(_LITERAL, alternatives)]
        return [text.lower() for text in texts] if ignores_case else texts

    before, after, edge = [], [], ""
    while found := _NOT_AFTER.match(core):
        before += words(found[1])
        edge = r"\b" if found[0].startswith(r"\b") else edge
        core = core[found.end() :]
    while found := _NOT_BEFORE.search(core):
        after += words(found[1])
        core = core[: found.start()]
    start = _none_of([word[::-1] for word in before], backwards=True) if before else ""
    return start + edge + core + (_none_of(after, backwards=False) if after else "")


def _none_of(words: list[str], backwards: bool) -> str:
    """Matches where none of the words follows: the text ends, or leaves them all, a character at a time."""
    firsts = sorted({word[0] for word in words})
    choices = [r"\A" if backwards else r"\z", f"[^{''.join(map(_escaped, firsts))}]"]
    for first in firsts:
        rests = [word[1:] for word in words if word[0] == first]
        if all(rests):
            further = _none_of(rests, backwards)
            choices.append(further + _escaped(first) if backwards else _escaped(first) + further)
    return f"(?:{'|'.join(choices)})"


def _escaped(character: str) -> str:
    return "\\" + character if character in r"\.^$*+?()[]{}|-" else character
