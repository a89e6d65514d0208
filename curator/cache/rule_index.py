"""Finds the few rules that a text could break, by their literal text alone. Hooks load this module."""

from __future__ import annotations

import json

from curator.model.claim import ACTIVE

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Iterator
    from typing import Any

    from curator.cache.queries import Cache
    from curator.model.claim import Claim

TOOL, WRITE, SPEECH = "tool", "write", "speech"
_IN_SCOPE = "FROM rules WHERE gate = ? AND reach IN (SELECT value FROM json_each(?))"
_MATCHED_FIELDS = ("guard_all_of", "forbidden", "require_when", "require_text")
# Past these, it is quicker to look among the text's distinct words first.
_MANY_NEEDLES, _LONG_TEXT = 200, 4000


def update(db: sqlite3.Connection, changes: list[tuple[int, Claim | None, Claim | None]]) -> None:
    for number, before, after in changes:
        if before and before.rule:
            db.execute("DELETE FROM rules WHERE number = ?", [number])
        if after and after.rule and not why_not_indexed(after):
            rows = [(gate, after.reach, needle, number, also) for gate, needle, also in _rows(after.rule)]
            db.executemany("INSERT OR IGNORE INTO rules VALUES (?, ?, ?, ?, ?)", rows)


def why_not_indexed(claim: Claim) -> str:
    if claim.state != ACTIVE or claim.disputes:
        return claim.reason or claim.state
    if claim.masked:
        from validator.secrets import MASK

        # As a pattern, the mask would match any one of its letters.
        if any(MASK in str((claim.rule or {}).get(field)) for field in _MATCHED_FIELDS):
            return "a secret finding hides part of the rule"
    return ""


def _rows(fields: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    from curator.model.rule_literals import by_rarity, required_choices
    from curator.model.rules import Rule

    rule = Rule(fields)
    parts = "\n".join(rule.literals).casefold().replace("\t", "\n").replace("\0", "\n").split("\n")
    triggers = [(TOOL, by_rarity([frozenset([part]) for part in parts]))] if rule.literals else []
    for choices in map(required_choices, rule.forbidden):
        triggers += [
            (gate, choices) for gate, on in ((SPEECH, rule.on_speech), (WRITE, rule.on_writes)) if on
        ]
    if rule.require_when and rule.on_speech:
        triggers.append((SPEECH, required_choices(rule.require_when)))
    for gate, choices in triggers:
        also = "\n".join("\t".join(sorted(choice)) for choice in choices[1:])
        for needle in choices[0] if choices else [""]:
            yield gate, needle, also


class RuleIndex:
    """The rules of one gate, for some reaches. It is false if there are none."""

    def __init__(self, cache: Cache, gate: str, reaches: tuple[str, ...]) -> None:
        self._cache = cache
        self._scope = (gate, json.dumps(reaches))
        # One row: a row for each needle would cost a hook more than the search does.
        self._needles = cache.value(f"SELECT group_concat(needle, char(10)) {_IN_SCOPE}", *self._scope)

    def __bool__(self) -> bool:
        return self._needles is not None

    def candidates(self, text: str) -> list[Claim]:
        """Every claim whose rule the text breaks, and perhaps a few more."""
        # Half a surrogate pair reaches RE2 as a question mark.
        text = text.encode(errors="replace").decode().casefold()
        found = _present(set(self._needles.split("\n")), text) if self else None
        if not found:
            return []
        query = f"SELECT number, also {_IN_SCOPE} AND needle IN (SELECT value FROM json_each(?))"
        rows = self._cache.db.execute(query, [*self._scope, json.dumps(list(found))]).fetchall()
        choices = set("\n".join(also for _, also in rows).split("\n"))
        found = _present(set("\t".join(choices).split("\t")), text)
        met = {choice for choice in choices if not found.isdisjoint(choice.split("\t"))}
        numbers = [number for number, also in rows if met.issuperset(also.split("\n"))]
        return sorted(self._cache.claims_by_number(set(numbers)), key=lambda claim: claim.id)


def _present(needles: set[str], text: str) -> set[str]:
    if len(needles) > _MANY_NEEDLES and len(text) > _LONG_TEXT:
        vocabulary = " ".join(set(text.split()))
        needles = {needle for needle in needles if max(needle.split(), key=len, default="") in vocabulary}
    return {needle for needle in needles if needle in text}
