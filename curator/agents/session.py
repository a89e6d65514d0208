"""Which claims an agent's session has in its context. Compaction drops them."""

from __future__ import annotations

import os
import time

from curator.machine.gitfiles import read_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from curator.agents.event import Event
    from curator.memory.claim import Claim

_FOLDER = "shown"
_UP_TO_DATE = "up-to-date"  # This line names a commit. Each of the others names a claim, and its state.
_DAY = 86_400
_KEEP_DAYS = 30


class Shown:
    """A claim whose state has changed since it was last shown counts as new, so the agent learns of it."""

    def __init__(self, event: Event) -> None:
        self._path = _path(event)
        marks = read_text(self._path).split() if self._path else []
        self.states = dict(mark.partition(":")[::2] for mark in marks)  # By short id.
        self.up_to_date_with = self.states.pop(_UP_TO_DATE, "")

    def __contains__(self, claim: Claim) -> bool:
        return self.states.get(claim.short_id) == claim.state

    def __bool__(self) -> bool:
        return bool(self.states)

    def add(self, claims: Iterable[Claim]) -> None:
        self._append("".join(f"{claim.short_id}:{claim.state}\n" for claim in claims))

    def note_up_to_date(self, commit: str) -> None:
        self._append(f"{_UP_TO_DATE}:{commit}\n")

    def _append(self, marks: str) -> None:
        if not (marks and self._path):
            return
        try:
            if not self.states:
                os.makedirs(os.path.dirname(self._path), exist_ok=True)
            with open(self._path, "ab", buffering=0) as file:
                file.write(marks.encode())
        except OSError:
            pass  # On a read-only file system a claim may be shown twice.


def handle(event: Event) -> None:
    """PreCompact. A subagent gets no SessionStart after it, so this is the one sign that it forgot."""
    forget(event)


def forget(event: Event) -> None:
    if path := _path(event):
        _remove(path)


def remove_old_sessions(event: Event) -> None:
    """At most once a day, since it looks at every file."""
    stamp = event.store.local(_FOLDER, ".swept")
    try:
        if os.path.exists(stamp) and abs(time.time() - os.path.getmtime(stamp)) < _DAY:
            return
        open(stamp, "wb").close()
        for entry in list(os.scandir(os.path.dirname(stamp))):
            if time.time() - entry.stat().st_mtime > _KEEP_DAYS * _DAY:
                _remove(entry.path)
    except OSError:
        pass  # No session yet, or a read-only file system.


def _path(event: Event) -> str:
    """Empty if the event is to leave no state."""
    if event.probe or not event.session:
        return ""
    return event.store.local(_FOLDER, file_name(event))


def file_name(event: Event) -> str:
    """The session's id, made safe as a file's name."""
    return "".join(letter if letter.isascii() and letter.isalnum() else "-" for letter in event.session)[
        -200:
    ]


def _remove(path: str) -> None:
    try:  # noqa: SIM105  (contextlib is too slow to load in a hook)
        os.unlink(path)
    except OSError:
        pass
