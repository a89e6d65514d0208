"""Judges a quote by its anchor: follows its unit through renames and moves, and notices changes in it."""

from collections.abc import Iterator

from curator.evidence.anchor import QUOTING, Anchor, Place, QuotedFile, name_of
from curator.evidence.kinds import BROKEN, HOLDS, NOT_THERE, Check, Citation
from curator.evidence.outline.passages import Passage, terms_of
from curator.evidence.quote import Text
from curator.evidence.seal import fingerprint

_COMMENTED_OUT = "the quoted code is commented out"
# A quote with so many words does not turn up in a new place by chance.
_DISTINCTIVE = 4


def judge_quote(
    citation: Citation, anchor: Anchor, file: Text, path: str, other_files: Iterator[tuple[Text, str]]
) -> Check:
    """Without an anchor, a quote holds anywhere in its file, and is anchored there."""
    here = QuotedFile(citation, file, path)
    if anchor:
        return _Pursuit(citation, anchor, here).outcome(other_files)
    if here.is_commented_out():
        return citation.outcome(BROKEN, _COMMENTED_OUT)
    role, units = here.likeliest_units()
    copies = sum(map(len, here.units(role).values()))
    note = f"the quote occurs {copies} times, so it may not point at what is meant" if copies > 1 else ""
    return _located(citation.outcome(HOLDS, note), here, role, units)


def _located(check: Check, quoted: QuotedFile, role: str, units: list[Passage]) -> Check:
    check.path, check.lines = quoted.path, [*quoted.lines(units[0])]
    check.anchors = [quoted.anchor(role, units)]
    return check


class _Pursuit:
    def __init__(self, citation: Citation, anchor: Anchor, here: QuotedFile) -> None:
        self._citation = citation
        self._here = here
        self._quoting = [place for place in anchor["places"] if place["role"] in QUOTING]
        self._named = [place for place in anchor["places"] if place["role"] == "named"]
        self._others = {place["name"] for place in anchor["places"] if place["role"] == "other"}
        self._role = self._quoting[0]["role"]
        # The unit that had the quote, if it is still there.
        self._home = next(filter(None, map(here.namesake, self._quoting)), None)

    def outcome(self, other_files: Iterator[tuple[Text, str]]) -> Check:
        if check := self._found_in(self._here) or self._found_nearby():
            return check
        if not self._home and not self._is_commented_out():
            for file, path in other_files:
                if check := self._found_in(QuotedFile(self._citation, file, path)):
                    return check
        check = self._citation.outcome(BROKEN, self._fault())
        if self._home:
            check.lines, check.seals = [*self._here.lines(self._home)], [self._here.seal(self._home)]
        return check

    def _found_in(self, quoted: QuotedFile) -> Check | None:
        taken = self._others | {place["name"] for place in self._quoting}
        units = [
            quoted.counterpart(place) or (None if quoted.namesake(place) else quoted.successor(place, taken))
            for place in self._quoting
        ]
        if not any(units):
            return None
        pairs = [(quoted, place, unit) for place, unit in zip(self._quoting, units, strict=True)]
        for place in self._named:
            holder = self._here if self._here.counterpart(place) else quoted
            pairs.append((holder, place, holder.counterpart(place)))
        doubt = next(filter(None, (self._doubt(*pair) for pair in pairs)), "")
        found = list(dict.fromkeys(filter(None, units)))
        check = _located(self._citation.outcome(HOLDS, doubt=doubt), quoted, self._role, found)
        check.lines += [
            line for holder, _, unit in pairs if unit and holder is quoted for line in quoted.lines(unit)
        ]
        if quoted is self._here and all(unit for _, _, unit in pairs):
            check.seals = [quoted.seal(unit) for _, _, unit in pairs if unit]
        return check

    def _doubt(self, quoted: QuotedFile, place: Place, unit: Passage | None) -> str:
        if unit:
            return self._since(f"{unit.title} changed") if quoted.has_changed(place, unit) else ""
        if place["role"] == "named":
            return self._since("a definition that it rests on was renamed or removed")
        left = quoted.namesake(place)
        return self._since(f"the quote has left {left.title if left else 'one of its places'}")

    def _found_nearby(self) -> Check | None:
        """Holds a quote, in doubt, in a new unit of its file to which the old one may have passed it."""
        units = [unit for unit in self._here.units(self._role) if name_of(unit) not in self._others]
        if self._home:
            used = {token for statement in self._home.family() for token in statement.tokens}
            units = [unit for unit in units if unit.name in used or self._home in unit.lineage()]
        elif self._here.outline.is_rough:
            units = list(self._here.units(self._role))
        elif (
            self._role == "code"
            and not self._was_free()
            and len(terms_of(self._citation.quote)) < _DISTINCTIVE
        ):
            units = []
        if not units:
            return None
        doubt = self._since(f"the quote has moved{f' to {units[0].title}' if units[0].name else ''}")
        return _located(self._citation.outcome(HOLDS, doubt=doubt), self._here, self._role, units[:1])

    def _was_free(self) -> bool:
        """Whether the quote stood in no definition or section."""
        return any(place["name"] == f"{fingerprint('')}.{fingerprint('')}" for place in self._quoting)

    def _is_commented_out(self) -> bool:
        hidden = [start for start, _ in self._here.copies if not self._here.outline.is_live(start)]
        is_near = not self._home or any(self._home.start <= start for start in hidden)
        return self._role == "code" and bool(hidden) and is_near

    def _fault(self) -> str:
        if self._is_commented_out():
            return _COMMENTED_OUT
        if not self._here.copies:
            return NOT_THERE
        return f"the quote has left {self._home.title if self._home else 'the place where it was verified'}"

    def _since(self, event: str) -> str:
        day = self._citation.claim.verified_at[:10]
        return f"{event} since {day}" if day else event
