"""A detector for a place whose syntax says that a credential stands there."""

from __future__ import annotations

from validator.secrets.detector import Detector, compiled
from validator.secrets.named import without_punctuation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from validator.secrets.detector import Hit
    from validator.secrets.plain import Plain

WORD = r"[!#-&(-_a-~]"
ARGUMENT = rf"""(?:"([^"\n]{{1,200}})"|'([^'\n]{{1,200}})'|(?P<bare>{WORD}+))"""


class Place(Detector):
    """A pattern whose last group is the value. Every match holds a trigger, and `also`."""

    def __init__(
        self, kind: str, triggers: str, pattern: str, is_secret: Callable[[str], bool], also: str = ""
    ) -> None:
        self.kind = kind
        self.triggers = tuple(triggers.split("|"))
        self.also = also
        self.pattern = pattern
        self.is_secret = is_secret

    def find(self, plain: Plain) -> Iterator[Hit]:
        if self.also not in plain.lower:
            return
        for match in compiled(self.pattern).finditer(plain.text):
            group = match.lastindex or 0
            value = without_punctuation(match[group]) if match.lastgroup == "bare" else match[group]
            if self.is_secret(value):
                yield match.start(group), match.start(group) + len(value), self.kind
