"""The secret gate: find credentials in text, and mask them.

Every write is scanned, so ordinary text must be cheap: a detector is compiled, and detect-secrets is
imported, only when the text holds something that detector could match.
"""

from collections.abc import Collection
from typing import NamedTuple

from validator.secrets.detector import SLOTS, DecodedText, Detector, SecretSpan, Slot
from validator.secrets.named_values import NamedValue, NearbyValue, TableColumn
from validator.secrets.tokens import RandomString, vendor_tokens

__all__ = ["MASK", "Finding", "mask", "scan"]

MASK = "[secret]"
_MASKING_ROUNDS = 8

_BY_CONTEXT = [*map(Slot, SLOTS.tables["slot"]), NamedValue(), TableColumn(), NearbyValue()]
_RANDOM = RandomString()
_PREFIXES = [(trigger, detector) for detector in vendor_tokens() for trigger in detector.triggers]
_WORDS = [(trigger, detector) for detector in _BY_CONTEXT for trigger in detector.triggers]


class Finding(NamedTuple):
    """Where a secret is and what kind it is. It never holds the value."""

    kind: str
    line: int
    start: int
    end: int
    fingerprint: str

    def __repr__(self) -> str:
        return f"Finding({self.kind!r}, line={self.line}, start={self.start}, end={self.end})"


def scan(text: str, allowed: Collection[str] = ()) -> list[Finding]:
    """The secrets in `text`, in order and never overlapping, less those whose fingerprint is allowed."""
    decoded = DecodedText(text)
    hits = [
        (start, end, rank, kind)
        for rank, detector in enumerate(_triggered(decoded))
        for start, end, kind in detector.find(decoded)
    ]
    findings = []
    line, counted = 1, 0
    for start, end, kind in _merged(hits):
        fingerprint = _fingerprint(decoded.text[start:end])
        if fingerprint not in allowed:
            start, end = decoded.original_span(start, end)
            line += text.count("\n", counted, start)
            counted = start
            findings.append(Finding(kind, line, start, end, fingerprint))
    return findings


def mask(text: str, allowed: Collection[str] = ()) -> str:
    """`text` with each secret replaced by `[secret]`. The result scans clean."""
    # Taking a value out can bring another within reach of a label, hence the rounds.
    for _ in range(_MASKING_ROUNDS):
        findings = scan(text, allowed)
        if not findings:
            return text
        starts = [0, *(finding.end for finding in findings)]
        ends = [*(finding.start for finding in findings), len(text)]
        text = MASK.join(text[start:end] for start, end in zip(starts, ends, strict=True))
    return MASK


def _triggered(decoded: DecodedText) -> list[Detector]:
    """The detectors that could match, with those that name a secret most exactly first."""
    lower, long_words = decoded.lower, decoded.long_words
    found = [detector for trigger, detector in _WORDS if trigger in lower]
    if long_words:
        found[:0] = [detector for trigger, detector in _PREFIXES if trigger in long_words]
        if _RANDOM.could_match(decoded):
            found.append(_RANDOM)
    return list(dict.fromkeys(found))


def _merged(hits: list[tuple[int, int, int, str]]) -> list[SecretSpan]:
    """Join overlapping hits, so that no part of a value is left out. The best rank names the kind."""
    merged: list[tuple[int, int, int, str]] = []
    for start, end, rank, kind in sorted(hits):
        if merged and start < merged[-1][1]:
            start, earlier_end, earlier_rank, earlier_kind = merged.pop()
            end = max(end, earlier_end)
            rank, kind = min((rank, kind), (earlier_rank, earlier_kind))
        merged.append((start, end, rank, kind))
    return [(start, end, kind) for start, end, _, kind in merged]


def _fingerprint(value: str) -> str:
    from hashlib import sha256

    # A key block is the same key however it is wrapped, indented, quoted or escaped.
    if value.startswith("-----"):
        value = value.replace("\\n", "").replace("\\r", "").replace(">", "")
    return sha256("".join(value.split()).encode(errors="surrogatepass")).hexdigest()
