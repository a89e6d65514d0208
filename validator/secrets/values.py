"""Judgements on a value alone: is it a stand-in, a piece of code, words, or random?"""

from __future__ import annotations

from validator.secrets.detector import compiled, word_set

# For each letter, the letters that commonly follow it in English words and in identifiers.
_FOLLOWERS = (
    "a:bcdfgiklmnprstuvwxyz b:aeijlorsuy c:acehiklorstuy d:abdegilorsuy e:abcdefgilmnpqrstuvwxy "
    "f:aefilorstuy g:aeghilnorsu h:aeimortuy i:abcdefgklmnoprstvxz j:aeosu k:aeinsu l:adefilostuvy "
    "m:abeilmopsuy n:acdefgiklnopstuvy o:abcdefgiklmnoprstuvwxy p:adehiloprstuy q:lu "
    "r:acdefgiklmnoprstuvy s:acehiklmopqstuwy t:acefhilmoprstuwy u:abcdefgilmnprst v:aeio "
    "w:aehinors x:aceipt y:eimnopst z:aeio"
)
_COMMON_PAIRS = {(row[0], follower) for row in _FOLLOWERS.split() for follower in row[2:]}
_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+"

_STAND_IN_MARKS: tuple[str, ...] = (
    "xxxxx",
    "***",
    "...",
    "…",
    "•••",
    "${",
    "$(",
    "{{",
    "#{",
    "%(",
    "[secret",
    "0000000000",
)
_STAND_IN_MARKS += ("example", "redacted", "placeholder", "changeme", "abcdefgh", "1234567890", "0123456789")
_STAND_IN_WORDS = word_set(
    """your yours here dummy fake sample replace change insert todo tbd fixme masked hidden removed omitted
    xxx xxxx foo bar baz some notreal mock"""
)
_REFERENCE = (
    r"\$[A-Za-z_][\w:]*$|\$\d$|%\w+%$|%[sdr]$|[<\[{(].*[>\]})]$|[<\[{][A-Za-z_ -]*$|__\w+__$|@\w+@$"
    r"|(?:ENC[\[(]|(?:vault|env|file|arn|ssm|secret|keyring|ref\+\w+):|![A-Za-z]+$)"
)
_CODE = r"[*&!@:(-]{0,2}[A-Za-z_]\w*(?:(?:\.|::|->|\?\.)[A-Za-z_]\w*)*(?:[(\[<].*|[!?]?[)\]}]*)$"
_PLACE = r"[a-z][a-z0-9+]*://|(?:~|\.\.?|\$\w+)?/[\w.-]+(?:/|$)|[A-Za-z]:\\|[\w./-]+\.[a-z]{2,5}(?::\d+)*$"
_PUBLIC_PREFIX = (
    r"(?:req|resp|msg|toolu|srvtoolu|call|chatcmpl|cmpl|run|thread|asst|file|sess|session|ses"
    r"|evt|cus|sub|pi|ch"
    r"|cs|price|prod|acct|user|org|proj|pk|phc|dpl|prj|sha\d+|h1)[-_]"
    r"|AAAA|Qm|12D3Koo|MII|MF|MC|RW|iVBOR|R0lGOD"
)
UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"


def pieces(value: str) -> list[str]:
    """The words and numbers of an identifier in any case style, in lower case."""
    return [piece.lower() for piece in compiled(_PIECE).findall(value)]


def _is_word(piece: str) -> bool:
    if len(piece) < 3 or piece.isdigit():
        return False
    odd = sum(pair not in _COMMON_PAIRS for pair in zip(piece, piece[1:], strict=False))  # noqa: RUF007
    return odd <= (len(piece) + 1) // 6


def word_share(value: str) -> float:
    """The share of a value's letters and digits that lie in something like a word."""
    parts = pieces(value[:400])
    return sum(len(part) for part in parts if _is_word(part)) / (sum(map(len, parts)) or 1)


def is_hex(value: str) -> bool:
    return not value.strip("0123456789abcdefABCDEF-")


def is_uuid(value: str) -> bool:
    return bool(compiled(UUID).fullmatch(value))


def is_public(value: str) -> bool:
    """Whether its prefix is that of an object's id, a digest, a public key or an image."""
    return bool(compiled(_PUBLIC_PREFIX).match(value))


def has_digit(value: str) -> bool:
    return not set("0123456789").isdisjoint(value)


def is_random(value: str, shortest: int) -> bool:
    """Whether a value holds at least `shortest` characters that no person would have chosen."""
    if len(value) < shortest or len(set(value)) < min(6, shortest - 2):
        return False
    if is_hex(value):
        return not value.replace("-", "").isdigit() or len(value) >= 24
    if len(value) >= 16 and _is_scrambled(value[:400]):
        return True
    chunks = compiled(r"[A-Za-z0-9]+").findall(value[:400])
    # Names such as linux-x86_64-py3.11 hold few words, but nothing long and mixed either.
    odd = [chunk for chunk in chunks if len(chunk) > 3 and not chunk.isdigit() and _is_jumble(chunk)]
    odd_length = sum(map(len, odd))
    return odd_length >= shortest * 0.6 and (odd_length >= 20 or odd_length * 2 >= sum(map(len, chunks)))


def _is_scrambled(value: str) -> bool:
    """Its case changes far more often than in any name, whether or not hyphens break it up."""
    turns = len(compiled("[a-z][A-Z]").findall(value))
    is_one_word = value.replace("-", "").replace("_", "").isalnum()
    return (
        is_one_word
        and turns * 10 >= len(value)
        and len(pieces(value)) * 4 >= len(value)
        and word_share(value) < 0.7
    )


def _is_jumble(chunk: str) -> bool:
    parts = pieces(chunk)
    if len(parts) <= 2 and len(chunk) < 12:
        return len(chunk) >= 8 and word_share(chunk) == 0
    if sum(part.isdigit() for part in parts) >= 3 and len(chunk) < 7 * len(parts):
        return True
    share = word_share(chunk)
    return share < 0.5 or (share < 0.75 and len(chunk) >= 12 and len(chunk) < 3 * len(parts))


def is_filler(value: str) -> bool:
    """Whether a value is visibly made up or blanked out."""
    lower = value.lower()
    return any(mark in lower for mark in _STAND_IN_MARKS) or len(set(lower)) < 3


def is_stand_in(value: str) -> bool:
    """Whether a value only stands for a secret: a placeholder, a variable or a vault's address."""
    if is_filler(value):
        return True
    if compiled(_REFERENCE).match(value):
        # A generated password can begin with a dollar sign.
        return not (value[0] == "$" and value.upper() != value != value.lower() and is_random(value, 8))
    return not _STAND_IN_WORDS.isdisjoint(pieces(value)) and not is_random(value, 12)


def is_place(value: str) -> bool:
    """A URL, path, file name or host."""
    if not compiled(_PLACE).match(value):
        return False
    return "://" in value or word_share(value) > 0.4 or not is_random(value, 12)


def is_code(value: str) -> bool:
    """A call, an index or an attribute, or a name made of several words."""
    if not compiled(_CODE).match(value):
        return False
    head = compiled(r"\W*([\w.:?>-]*)").match(value)
    name = head[1] if head else ""
    if value.endswith((")", "]", "(", "[")) or "." in name or "::" in name:
        return not is_random(name, 10) and (not has_digit(name) or word_share(name) > 0.5 or "." in name)
    if "(" in value or "[" in value or "<" in value:
        return not has_digit(name) and word_share(name) > 0.5
    return len(pieces(name)) > 1 and not has_digit(name) and word_share(name) > 0.6 and value[-1] != "!"
