"""Finds the rules that a text breaks, and logs these hits on this machine, in a file for each UTC day."""

from __future__ import annotations

import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from curator.hooks.event import Event
    from curator.model.claim import Claim
    from curator.model.rules import Rule

FOLDER = "gates"
KEEP_DAYS = 365
BLOCKED, NOTED = "blocked", "noted"
# Stands where a claim's id would, for the built-in guard.
CONTRACT = "built-in"


class RuleHit:
    """A broken rule, and the part of it that `matched`. A hit never holds the text that broke it."""

    def __init__(self, claim: Claim, rule: Rule, gate: str, matched: str) -> None:
        self.claim = claim
        self.rule = rule
        self.gate = gate
        self.matched = matched


class Gate:
    """The rules of one gate that hold for an event. It is false if there are none."""

    def __init__(self, event: Event, name: str) -> None:
        self._reader = event.reader
        self._name = name
        self._index = event.reader.rules(name)

    def __bool__(self) -> bool:
        return bool(self._index)

    def hits(self, text: str, check: Callable[[Rule], str]) -> list[RuleHit]:
        """The rules for which `check` finds a match. It runs only if their literals are in `text`."""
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
            if matched and self._reader.stands(claim):
                hits.append(RuleHit(claim, rule, self._name, matched))
        return hits


def refuses(event: Event, hit: RuleHit) -> bool:
    return hit.rule.blocks and event.settings["mode"] == "blocking"


def log_hits(event: Event, hits: list[RuleHit], may_refuse: bool) -> None:
    actions = [BLOCKED if may_refuse and refuses(event, hit) else NOTED for hit in hits]
    write_log(event, [(hit.claim.id, hit.gate, action) for hit, action in zip(hits, actions, strict=True)])


def write_log(event: Event, rows: list[tuple[str, str, str]]) -> None:
    """Adds rows to the log. Each is a rule, a gate and an action."""
    from curator.system.files import append_log, remove_older

    if event.probe:
        return
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    shared = {"at": now, "session": event.sent.session_id, "agent": event.agent}
    entries = [{"rule": rule, "gate": gate, "action": action, **shared} for rule, gate, action in rows]
    path = event.store.machine.path(FOLDER, f"{now[:10]}.jsonl")
    if not os.path.exists(path):
        remove_older(event.store.machine.path(FOLDER), KEEP_DAYS)
        remove_older(os.path.dirname(event.reminders_file()), 30)
    append_log(path, entries)
