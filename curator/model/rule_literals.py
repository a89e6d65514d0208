"""The literal text that an RE2 pattern cannot match without, so that most patterns need never be compiled.

RE2 works this out too, but does not show the result to Python, and `re` parses another syntax. What is not
understood here counts as matching anything: that costs time, and never a match.
"""

import re

# Case-folded texts, of which a match holds at least one.
Choice = frozenset[str]
# A piece of a pattern: one literal character, or the choices that all its matches meet.
_Piece = str | list[Choice]

_TOKEN = re.compile(
    r"""(?P<quoted>\\Q.*?(?:\\E|\Z))
    | (?P<flags>\(\?[imsU-]*\))
    | (?P<open>\((?:\?(?:[imsU-]*:|P?<\w+>)|(?!\?)))
    | (?P<close>\))
    | (?P<bar>\|)
    | (?P<optional>(?:[*?]|\{0+(?:,[0-9]*)?\})\??)
    | (?P<repeated>(?:\+|\{[0-9]+(?:,[0-9]*)?\})\??)
    | (?P<other>[.^$]
        | \[\^?+\]?+(?:\[:\^?[a-z]+:\]|\\.|[^\]])*+\]
        | \\(?:[pPx]\{[^}]*\}|[pP].|x..|[0-9]{1,3}|[A-Za-z]))
    | (?P<unknown>[(\[])
    | (?P<literal>\\?.)""",
    re.VERBOSE | re.DOTALL,
)


def required_choices(pattern: str) -> list[Choice]:
    """The choices of text that a pattern cannot match without.

    Every text that the pattern matches meets all of these once case-folded. The most telling is first.
    """
    if "-[:" in pattern:
        return []  # A range that ends in `[`, or else a named class.
    groups: list[list[list[_Piece]]] = [[[]]]  # Each open group's branches.
    for token in _TOKEN.finditer(pattern):
        kind, branch = token.lastgroup, groups[-1][-1]
        if kind == "unknown" or (kind == "close" and len(groups) == 1):
            return []
        if kind == "open":
            groups.append([[]])
        elif kind == "close":
            closed = _either(groups.pop())
            groups[-1][-1].append(closed)
        elif kind == "bar":
            groups[-1].append([])
        else:
            _extend(branch, kind, token[0])
    return _either(groups[0]) if len(groups) == 1 else []


def _extend(branch: list[_Piece], kind: str | None, token: str) -> None:
    if kind == "literal":
        branch.append(_character(token[-1]))
    elif kind == "quoted":
        branch.extend(map(_character, token[2:].removesuffix("\\E")))
    elif kind == "other":
        branch.append([])
    elif kind == "optional" and branch:
        branch[-1] = []
    elif kind == "repeated" and branch:
        branch[-1] = _in_sequence(branch[-1:])


def _character(letter: str) -> _Piece:
    """The piece for one literal character.

    RE2 may know a newer Unicode than Python, in which a letter has gained another case.
    """
    lacks_partner = (letter.islower() or letter.isupper()) and letter.swapcase() == letter
    return [] if lacks_partner or not letter.isprintable() else letter.casefold()


def _in_sequence(pieces: list[_Piece]) -> list[Choice]:
    choices: list[Choice] = []
    run = ""
    for piece in [*pieces, []]:
        if isinstance(piece, str):
            run += piece
        else:
            choices += [frozenset([run]), *piece] if run else piece
            run = ""
    return by_rarity(choices)


def _either(branches: list[list[_Piece]]) -> list[Choice]:
    needs = [_in_sequence(branch) for branch in branches]
    if len(needs) == 1:
        return needs[0]
    return [frozenset().union(*(choices[0] for choices in needs))] if all(needs) else []


def by_rarity(choices: list[Choice]) -> list[Choice]:
    """The choices with the rarest first, taking long texts to be rarer than short ones."""
    return sorted(dict.fromkeys(choices), key=lambda choice: -min(len(text.encode()) for text in choice))
