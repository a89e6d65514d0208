"""Every detector, and the cheap choice of those that a text needs."""

from __future__ import annotations

from validator.secrets import syntax, vendors
from validator.secrets.named import NamedValue
from validator.secrets.nearby import Nearby
from validator.secrets.opaque import RandomString
from validator.secrets.tables import TableColumn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from validator.secrets.detector import Detector
    from validator.secrets.plain import Plain

_BY_CONTEXT: list[Detector] = [*syntax.DETECTORS, NamedValue(), TableColumn(), Nearby()]
_RANDOM = RandomString()

DETECTORS: list[Detector] = [*vendors.DETECTORS, *_BY_CONTEXT, _RANDOM]
"""Those that name a secret most exactly come first."""

_PREFIXES = [(trigger, detector) for detector in vendors.DETECTORS for trigger in detector.triggers]
_WORDS = [(trigger, detector) for detector in _BY_CONTEXT for trigger in detector.triggers]


def triggered(plain: Plain) -> list[Detector]:
    """The detectors that could match, in the order of DETECTORS."""
    lower, long_words = plain.lower, plain.long_words
    found = [detector for trigger, detector in _WORDS if trigger in lower]
    if long_words:
        found[:0] = [detector for trigger, detector in _PREFIXES if trigger in long_words]
        if _RANDOM.could_match(plain):
            found.append(_RANDOM)
    return list(dict.fromkeys(found))
