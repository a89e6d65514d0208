"""Tells without a parser that a unit of a file is as it was. Hooks load this module."""

from binascii import crc32

# Around lines that stay as they are, these make a comment or a string of them.
_BRACKETS = (("/*", "*/"), ("<!--", "-->"), ("\n=begin", "\n=end"), ("--[[", "]]--"), ("<#", "#>"))
_FENCES = ('"""', "'''", "`")
_GOES_ON = (".", "+", "-", "|", "&", "?", "else", "elif", "except", "catch", "finally")


def fingerprint(text: str, digits: int = 6) -> str:
    """Enough to notice a change, and too little to give the text back."""
    return f"{crc32(text.encode(errors='replace')):08x}"[:digits]


def seal_of(lines: list[str], first: int, count: int) -> str:
    """The fingerprint of these lines and of where they stand, with the sizes by which to look for them."""
    own = fingerprint("\n".join(lines[first : first + count]))
    return f"{count}.{len(lines[first])}.{own}.{fingerprint(_surroundings(lines, first, count))}"


def are_intact(seals: list[str], text: str) -> bool:
    """Whether the lines of each seal are still in the text, anywhere, and nothing has joined them."""
    lines = text.split("\n")
    return all(_is_intact(seal, lines) for seal in seals)


def _is_intact(seal: str, lines: list[str]) -> bool:
    count, width, own, _ = seal.split(".")
    size, length = int(count), int(width)
    return any(
        fingerprint("\n".join(lines[first : first + size])) == own and seal_of(lines, first, size) == seal
        for first, line in enumerate(lines)
        if len(line) == length
    )


def _surroundings(lines: list[str], first: int, count: int) -> str:
    """What gives unchanged lines another meaning: what they stand in, and whether their unit has grown."""
    before, depth = "\n".join(lines[:first]), _indent(lines[first])
    enclosing, outer = [], depth
    for line in reversed(lines[:first]):
        if not outer:
            break
        if _indent(line) < outer and line.strip()[:1] not in "#/*":
            enclosing.append(line)
            outer = _indent(line)
    following = next((line for line in lines[first + count :] if line.strip()), "")
    has_grown = _indent(following) > depth or following.lstrip().startswith(_GOES_ON)
    if lines[first].startswith(("#", "[")):  # A section lasts until the next heading.
        has_grown = following[:1] not in ("", lines[first][0])
    is_decorated = before.rpartition("\n")[2].lstrip().startswith("@")
    is_open = [before.count(start) - before.count(end) for start, end in _BRACKETS]
    return repr((enclosing, has_grown, is_decorated, is_open, [before.count(each) % 2 for each in _FENCES]))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
