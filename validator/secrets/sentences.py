"""Finds values that a sentence calls a credential, whatever its word order."""

from collections.abc import Iterator

from validator.secrets import secret_names as names
from validator.secrets import value_checks as checks
from validator.secrets.detector import (
    WORD,
    DecodedText,
    Detector,
    SecretSpan,
    Slot,
    compiled,
    without_punctuation,
    word_set,
)
from validator.secrets.named_values import is_cited_id

_REACH = 90
_OF_PASSWORD = (
    r"pass(?:word|phrase|code|wd)(?![a-z])|\bcred(?:ential)?s\b|\blog(?:ged|s)? ?in (?:as|with)\b|密码|口令"
)
_OF_ACCESS = (
    r"\b(?:key ?store|keychain|unlock|decrypt|encrypted|authenticat"
    r"|(?:log|sign)(?:ged|ed|s)?[ -]?in|sudo|wi-?fi)"
    r"|登录"
)
_OF_TOKEN = (
    r"(?:token|secret|(?:api|access|licen[cs]e|app|auth|account|master|admin|signing|encryption)[ _-]?key"
    r"|(?:recovery|backup) (?:code|key))(?![a-z])|密钥|令牌"
)
# A word that holds a digit: a sentence has few of those, and nearly every credential is one.
_CANDIDATE = r"(?<![!#-&*+\--9@-Z^_a-z~])(?=[!#-&*+\--/@-Z^_a-z~]{0,60}\d)[!#-&*+\--9@-Z^_a-z~]{8,}+"
_INTRODUCES = (
    r"""(?:\b(?:is|was|be|are|it's|now|to|use[sd]?|using|with|try|tried|enter(?:ed)?"""
    r"""|typed?|pasted?|key|one|or)"""
    r"""|\|\||\?\?|->|[:(,—→是为用]|成了?) ?["'`*]{0,2}\Z"""
)
_IS_NAMED_AFTER = (
    r"""["'`*]{0,2} ?(?:(?:is|was|as|for) (?:[\w'-]{1,20} ){0,4}|\((?:[\w'-]{1,20} ){0,3}"""
    r"""|(?:作为|是)[^\x00-\x7f]{0,6})"""
    rf"(?:{_OF_PASSWORD}|{_OF_TOKEN})(?! (?:id|name|fix|reset|bug|hash|file|service|store|manager|server))"
)
_HAS_OWN_NAME = r"""(?:(?:[_.-][a-z0-9]{1,30}|ids?)["']? ?:|=) ?\W{0,2}\Z"""
_NAMES_A_THING = (
    r"\b(?:ids?|name[ds]?|called|hash(?:ed)?|version|host|server|branch|file|class|test|ticket|issue)\b"
)

_LABELS = ((names.PASSWORD, _OF_PASSWORD), (names.POSSIBLE, _OF_TOKEN), (names.PASSWORD, _OF_ACCESS))


class NearbyValue(Detector):
    """Finds a word with a digit in a sentence that speaks of a password, a token or logging in."""

    triggers = word_set(
        "pass cred log token secret key code lock crypt authent sign sudo wifi wi-fi 密 口令 令牌 登录"
    )

    def find(self, decoded: DecodedText) -> Iterator[SecretSpan]:
        if not compiled("[0-9]").search(decoded.text):
            return
        for match in compiled(_CANDIDATE).finditer(decoded.text):
            word = without_punctuation(match[0].lstrip("*"))
            start = match.end() - len(match[0].lstrip("*"))
            end = start + len(word)
            kind = _kind_by_sentence(decoded.lower, start, end)
            # An id in brackets or in a list is far more often an id.
            is_aside = (
                checks.is_uuid(word) and decoded.text[max(0, start - 3) : start].rstrip(" `")[-1:] in "(,"
            )
            if kind and not is_aside and _fits(word, kind) and not is_cited_id(decoded.text, start, end):
                yield start, end, kind


def _kind_by_sentence(lower: str, start: int, end: int) -> str:
    # A name of its own, such as client_id, says more than the rest of the line does.
    if compiled(_HAS_OWN_NAME).search(lower[max(0, start - 40) : start]):
        return ""
    if after := compiled(_IS_NAMED_AFTER).match(lower, end):
        return names.PASSWORD if compiled(_OF_PASSWORD).search(after[0]) else names.POSSIBLE
    if not compiled(_INTRODUCES).search(lower[max(0, start - 12) : start]):
        return ""
    sentence = compiled(r"[\n。]|[.!?] ").split(lower[max(0, start - _REACH) : start])[-1]
    for kind, label in _LABELS:
        if label == _OF_ACCESS and not compiled(r"(?:with|using|用) ?\W{0,2}\Z").search(sentence):
            continue
        *before, between = compiled(label).split(sentence)
        if before and not (
            names.is_harmless(before[-1]) or compiled(_NAMES_A_THING).search(between.replace("_", " "))
        ):
            return kind
    return ""


def _fits(word: str, kind: str) -> bool:
    """Whether a word is hard to read as anything but that kind of secret. No syntax vouches for it."""
    if checks.is_token(word, 20):
        return not (checks.is_uuid(word) and kind == names.PASSWORD) and not checks.is_public(word)
    if kind != names.PASSWORD:
        return bool(
            compiled(r"(?:[A-Z0-9]{4,6}-){3,7}[A-Z0-9]{4,6}").fullmatch(word)
        ) and not checks.is_filler(word)
    if checks.is_hex(word) or "/" in word or "." in word or not checks.stands_out(word):
        return False
    has_symbol = compiled(r"[!@#$%^&*]").search(word)
    return bool(
        has_symbol or ("-" not in word and compiled(r"\d\d|\d[A-Za-z]+\d").search(word))
    ) or checks.is_random(word, 10)


def _is_typed_password(value: str) -> bool:
    is_host = value.islower() and not compiled(r"[a-z]{6}\d\d|[!@#$%^&*]").search(value)
    return checks.stands_out(value) and not is_host and not checks.is_hex(value)


_LOGIN = r"(?i:log ?in|logged in|sign in|credentials?|creds|account|账号|帐号|账户|登录)"
PHRASES = [
    Slot(
        "password",
        "log|sign in|cred|account|账号|帐号|账户|登录",
        rf"{_LOGIN}[^\n/.]{{0,40}}?(?<![\w/.-])(?<! on )(?<! at )[\w@.-]{{2,40}}"
        rf"`?(?: / |[/:])`?(?P<bare>[!#-&(-.0-9;-_a-~]{{6,}}+)(?![/:])",
        _is_typed_password,
    ),
    Slot(
        "PIN",
        "pin ",
        r"\bPIN (?:code )?(?:for [\w -]{1,40} )?(?:is|was):? [`\"']?(\d{4,8})\b(?! [a-z]{4,9}s\b)",
        bool,
    ),
    Slot(
        "password",
        "password",
        rf"""(?<!{WORD})({WORD}{{6,100}}+)["'`]? (?:as|is)"""
        rf""" (?:the|its|my|our) (?:\w{{1,20}} )?password\b(?! [a-z]{{4}})""",
        checks.stands_out,
        " password",
    ),
]
