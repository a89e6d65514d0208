"""The rules that hold for one event, and which of them a text breaks."""

from __future__ import annotations

from curator.cache.rule_index import RuleIndex
from curator.model.claim import ACTIVE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from curator.hooks.event import Event
    from curator.model.claim import Claim
    from curator.model.rules import Rule


class RuleHit:
    """`matched` is the part of the rule that matched. A hit never holds the text that broke it."""

    def __init__(self, claim: Claim, rule: Rule, gate: str, matched: str) -> None:
        self.claim = claim
        self.rule = rule
        self.gate = gate
        self.matched = matched


class Gate:
    """It is false if no rule is in scope, so that its text need not even be read."""

    def __init__(self, event: Event, name: str) -> None:
        self._event = event
        self._name = name
        self._index = RuleIndex(event.cache, name, event.audiences)

    def __bool__(self) -> bool:
        return bool(self._index)

    def hits(self, text: str, check: Callable[[Rule], str]) -> list[RuleHit]:
        """`check` runs only for the rules whose literal text is in `text`."""
        candidates = self._index.candidates(text)
        if not candidates:
            return []
        from curator.model.rules import BadPattern, Rule

        hits = []
        for claim in candidates:
            rule = Rule(claim.rule or {})
            try:
                matched = check(rule)
            except BadPattern:
                continue  # Promoted by another version. `gates --test` names it, and the other rules hold.
            if matched and still_stands(self._event, claim):
                hits.append(RuleHit(claim, rule, self._name, matched))
        return hits


def still_stands(event: Event, claim: Claim) -> bool:
    """Not if it has expired, or if its evidence fails in this checkout."""
    if claim.kind == "fact" or claim.valid_until:
        from curator.evidence.live import recheck

        days, store = event.settings["expiry_days"], None if event.probe else event.store
        [claim] = recheck([claim], event.checkout, event.project, event.host, days, store=store)
    return claim.state == ACTIVE


def refuses(event: Event, hit: RuleHit) -> bool:
    return hit.rule.blocks and event.settings["mode"] == "blocking"
