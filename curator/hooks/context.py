"""What an agent's session has in its context, and adding claims to it within a budget."""

from __future__ import annotations

import os
import time

from curator.evidence.live import recheck
from curator.hooks.event import Reply
from curator.model.agent_lines import claim_line, memory_block, size
from curator.model.claim import UNCONFIRMED
from curator.system.files import read_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from curator.hooks.event import Event
    from curator.model.claim import Claim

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


def before_compaction(event: Event) -> None:
    """PreCompact. A subagent gets no SessionStart after it, so this is the one sign that it forgot."""
    forget(event)


def forget(event: Event) -> None:
    if path := _path(event):
        _remove(path)


def remove_old_sessions(event: Event) -> None:
    """At most once a day, since it looks at every file."""
    stamp = event.store.machine.path(_FOLDER, ".swept")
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
    return event.store.machine.path(_FOLDER, file_name(event))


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


_CAUTION = " Check what is UNCONFIRMED before you rely on it."


class Showing:
    def __init__(self, event: Event, shown: Shown, budget: int, heading: str) -> None:
        """`budget` is in bytes, for the whole block."""
        self._event = event
        self._heading = heading
        self._lines: list[str] = []
        self._claims: list[Claim] = []
        self.shown = shown
        self.count = 0  # Of the claims added, whether new to the agent or not.
        self.room = budget - size(memory_block([heading + _CAUTION]))

    def checked(self, claims: list[Claim]) -> list[Claim]:
        event = self._event
        days = event.settings["expiry_days"]
        store = None if event.probe else event.store
        return recheck(claims, event.checkout, event.project, event.host, days, store=store)

    def add(self, claim: Claim) -> bool:
        """Whether the agent now has this checked claim. A claim is shown whole or not at all."""
        if claim not in self.shown:
            line = claim_line(claim)
            if size(line) > self.room:
                return False
            self.room -= size(line)
            self._lines.append(line)
            self._claims.append(claim)
        self.count += 1
        return True

    def reply(self, *remarks: str) -> Reply | None:
        """None if there is nothing new to say."""
        lines = []
        if self._lines:
            doubtful = any(claim.state == UNCONFIRMED for claim in self._claims)
            lines = [self._heading + _CAUTION * doubtful, *self._lines]
        lines += filter(None, remarks)
        self.shown.add(self._claims)
        return Reply(context=memory_block(lines)) if lines else None
