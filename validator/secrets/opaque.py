"""Long random strings that nothing explains."""

from __future__ import annotations

from validator.secrets import values
from validator.secrets.detector import Detector, compiled, stock_plugin, word_set

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from validator.secrets.detector import Hit, word_set
    from validator.secrets.plain import Plain

_SHORTEST, _LONGEST = 32, 256
_LEAST_ENTROPY = 4.1
_EXPLAINING = word_set(
    """id ids uuid guid identifier session thread conversation request trace span run job task sha hash
    hashes digest checksum integrity fingerprint thumbprint md etag commit revision version nonce cursor
    page continuation public pub pubkey publickey publishable site ssh ecdsa ed base address cid boundary
    doc document folder sheet spreadsheet cache idempotency signature certificate cert challenge
    verification alphabet charset chars pin peer lease build"""
)


class RandomString(Detector):
    """Hex never counts, since commit ids and digests are everywhere."""

    def could_match(self, plain: Plain) -> bool:
        return any(len(word) >= _SHORTEST and _is_mixed(word) for word in plain.long_words.split())

    def find(self, plain: Plain) -> Iterator[Hit]:
        text = plain.text
        for match in compiled(rf"[\w+/-]{{{_SHORTEST},}}={{0,2}}").finditer(text):
            word = match[0]
            if len(word) > _LONGEST or not _is_mixed(word) or _is_explained(text, *match.span()):
                continue
            if _is_random(word):
                yield *match.span(), "random string"


def _is_mixed(word: str) -> bool:
    return not (word.islower() or word.isupper()) and values.has_digit(word)


def _is_explained(text: str, start: int, end: int) -> bool:
    before = text[max(0, start - 200) : start]
    line = before.rpartition("\n")[2]
    if not _EXPLAINING.isdisjoint(values.pieces(line[-60:])[-5:]) or "编号" in line or "会话" in line:
        return True
    attached = line.rpartition(" ")[2]
    if "://" in attached or attached.endswith((".", "%", "\\", "h1:", "https:", "http:", "$")):
        return True
    after = text[end : end + 100]
    if compiled(r"\.\w|\r?\n\s*(?:[\w+/]{40}|-----END)").match(after):
        return True
    # A later line of a certificate or of other wrapped data.
    return bool(compiled(r"(?:[\w+/]{40}|-----)\r?\n\s*\Z").search(before[-80:]))


def _is_random(word: str) -> bool:
    if values.is_public(word) or values.is_filler(word) or values.word_share(word) > 0.45:
        return False
    chunks = compiled("[A-Za-z0-9]+").findall(word)
    mixed = [chunk for chunk in chunks if not (values.is_hex(chunk) or chunk.islower() or chunk.isupper())]
    if sum(map(len, mixed)) < 26 or not values.is_random(word, 28):
        return False
    if "/" in word and compiled(r"(?:^|/)[a-z_-]{3,}/").search(word):
        return False
    entropy = stock_plugin("high_entropy_strings.Base64HighEntropyString").calculate_shannon_entropy(word)
    return bool(entropy > _LEAST_ENTROPY)
