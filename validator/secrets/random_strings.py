"""Finds long random strings that nothing explains."""

from collections.abc import Iterator

from validator.secrets import value_checks as checks
from validator.secrets.decoded_text import DecodedText
from validator.secrets.detector import Detector, SecretSpan, compiled, stock_plugin, word_set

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
    """Finds a long word of both cases and digits. Hex never counts: commit ids are everywhere."""

    def could_match(self, decoded: DecodedText) -> bool:
        return any(len(word) >= _SHORTEST and _is_mixed(word) for word in decoded.long_words.split())

    def find(self, decoded: DecodedText) -> Iterator[SecretSpan]:
        text = decoded.text
        for match in compiled(rf"[\w+/-]{{{_SHORTEST},}}={{0,2}}").finditer(text):
            word = match[0]
            if len(word) > _LONGEST or not _is_mixed(word) or _is_explained(text, *match.span()):
                continue
            if _is_random(word):
                yield *match.span(), "random string"


def _is_mixed(word: str) -> bool:
    return not (word.islower() or word.isupper()) and checks.has_digit(word)


def _is_explained(text: str, start: int, end: int) -> bool:
    before = text[max(0, start - 200) : start]
    line = before.rpartition("\n")[2]
    if not _EXPLAINING.isdisjoint(checks.pieces(line[-60:])[-5:]) or "编号" in line or "会话" in line:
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
    if checks.is_public(word) or checks.is_filler(word) or checks.word_share(word) > 0.45:
        return False
    chunks = compiled("[A-Za-z0-9]+").findall(word)
    mixed = [chunk for chunk in chunks if not (checks.is_hex(chunk) or chunk.islower() or chunk.isupper())]
    if sum(map(len, mixed)) < 26 or not checks.is_random(word, 28):
        return False
    if "/" in word and compiled(r"(?:^|/)[a-z_-]{3,}/").search(word):
        return False
    entropy = stock_plugin("high_entropy_strings.Base64HighEntropyString").calculate_shannon_entropy(word)
    return bool(entropy > _LEAST_ENTROPY)
