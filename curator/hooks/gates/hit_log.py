"""This machine's log of hits: a file for each UTC day, which names rules and never holds a message's text."""

from __future__ import annotations

import json
import os
import time

from curator.hooks.gates.matching import refuses
from curator.system.files import read_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from curator.hooks.event import Event
    from curator.hooks.gates.matching import RuleHit

FOLDER = "gates"
KEEP_DAYS = 365
DAY = 86_400
BLOCKED, NOTED = "blocked", "noted"
# Stands where a claim's id would, for the built-in guard.
CONTRACT = "built-in"


def record(event: Event, hits: list[RuleHit], may_refuse: bool) -> None:
    actions = [BLOCKED if may_refuse and refuses(event, hit) else NOTED for hit in hits]
    write(event, [(hit.claim.id, hit.gate, action) for hit, action in zip(hits, actions, strict=True)])


def write(event: Event, rows: list[tuple[str, str, str]]) -> None:
    """Each row is a rule, a gate and an action."""
    if event.probe:
        return
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    shared = {"at": now, "session": event.text("session_id"), "agent": event.agent}
    entries = [{"rule": rule, "gate": gate, "action": action, **shared} for rule, gate, action in rows]
    path = event.store.machine.path(FOLDER, f"{now[:10]}.jsonl")
    if not os.path.exists(path):
        remove_older(event.store.machine.path(FOLDER), KEEP_DAYS)
        remove_older(event.store.machine.path("reminders"), 30)
    append(path, entries)


def append(path: str, entries: list[dict[str, Any]]) -> None:
    """One write, so that hooks running at once never mix their lines."""
    data = "".join(f"\n{json.dumps(entry)}" for entry in entries).encode()  # A torn line spoils only itself.
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "ab", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
    except OSError:
        pass  # A rule holds on a read-only or full disk too.


def read(path: str) -> list[dict[str, Any]]:
    entries = []
    for line in read_text(path).split("\n"):
        try:
            entries.append(json.loads(line))
        except ValueError:
            continue
    return [entry for entry in entries if isinstance(entry, dict)]


def remove_older(folder: str, days: int) -> None:
    try:
        for entry in list(os.scandir(folder)):
            if time.time() - entry.stat().st_mtime > days * DAY:
                os.unlink(entry.path)
    except OSError:
        pass  # No such folder yet, or another hook is at the same work.
