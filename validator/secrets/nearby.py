"""Values that a sentence calls a credential, whatever its word order."""

from __future__ import annotations

from validator.secrets import labels, passwords, values
from validator.secrets.detector import Detector, compiled
from validator.secrets.named import is_cited_id, without_punctuation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from validator.secrets.detector import Hit
    from validator.secrets.plain import Plain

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

_LABELS = ((labels.PASSWORD, _OF_PASSWORD), (labels.POSSIBLE, _OF_TOKEN), (labels.PASSWORD, _OF_ACCESS))


class Nearby(Detector):
    triggers: tuple[str, ...] = (
        "pass",
        "cred",
        "log",
        "token",
        "secret",
        "key",
        "code",
        "密",
        "口令",
        "令牌",
    )
    triggers += ("lock", "crypt", "authent", "sign", "sudo", "wifi", "wi-fi", "登录")

    def find(self, plain: Plain) -> Iterator[Hit]:
        if not compiled("[0-9]").search(plain.text):
            return
        for match in compiled(_CANDIDATE).finditer(plain.text):
            word = without_punctuation(match[0].lstrip("*"))
            start = match.end() - len(match[0].lstrip("*"))
            end = start + len(word)
            kind = _kind_by_sentence(plain.lower, start, end)
            # An id in brackets or in a list is far more often an id.
            is_aside = (
                values.is_uuid(word) and plain.text[max(0, start - 3) : start].rstrip(" `")[-1:] in "(,"
            )
            if kind and not is_aside and _fits(word, kind) and not is_cited_id(plain.text, start, end):
                yield start, end, kind


def _kind_by_sentence(lower: str, start: int, end: int) -> str:
    # A name of its own, such as client_id, says more than the rest of the line does.
    if compiled(_HAS_OWN_NAME).search(lower[max(0, start - 40) : start]):
        return ""
    if after := compiled(_IS_NAMED_AFTER).match(lower, end):
        return labels.PASSWORD if compiled(_OF_PASSWORD).search(after[0]) else labels.POSSIBLE
    if not compiled(_INTRODUCES).search(lower[max(0, start - 12) : start]):
        return ""
    sentence = compiled(r"[\n。]|[.!?] ").split(lower[max(0, start - _REACH) : start])[-1]
    for kind, label in _LABELS:
        if label == _OF_ACCESS and not compiled(r"(?:with|using|用) ?\W{0,2}\Z").search(sentence):
            continue
        *before, between = compiled(label).split(sentence)
        if before and not (
            labels.is_harmless(before[-1]) or compiled(_NAMES_A_THING).search(between.replace("_", " "))
        ):
            return kind
    return ""


def _fits(word: str, kind: str) -> bool:
    """With no syntax to go by, the word itself must be hard to read as anything else."""
    if passwords.is_token(word, 20):
        return not (values.is_uuid(word) and kind == labels.PASSWORD) and not values.is_public(word)
    if kind != labels.PASSWORD:
        return bool(
            compiled(r"(?:[A-Z0-9]{4,6}-){3,7}[A-Z0-9]{4,6}").fullmatch(word)
        ) and not values.is_filler(word)
    if values.is_hex(word) or "/" in word or "." in word or not passwords.stands_out(word):
        return False
    has_symbol = compiled(r"[!@#$%^&*]").search(word)
    return bool(
        has_symbol or ("-" not in word and compiled(r"\d\d|\d[A-Za-z]+\d").search(word))
    ) or values.is_random(word, 10)
