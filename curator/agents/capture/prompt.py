"""UserPromptSubmit: hands a prompt that may state a lasting preference to a process of its own.

Judging and masking it would take longer than all the rest of the hook, so the agent does not wait for that.
"""

from __future__ import annotations

import json
import os
import sys

from curator.agents.capture.cues import has_cue

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from curator.agents.event import Event

LOCK = "drafts"
_FIELDS = ("hook_event_name", "prompt", "session_id")


def handle(event: Event) -> None:
    # The same event fires for a subagent's task and for a scheduled wake-up, which no person typed.
    is_typed = not event.text("agent_id") and event.text("source") in ("", "user", "sdk")
    if event.probe or not is_typed or not has_cue(event.text("prompt")):
        return
    try:
        lock = os.open(event.store.local(f"{LOCK}.lock"), os.O_RDWR | os.O_CREAT, 0o600)
    except OSError:
        return  # A read-only store.
    try:
        _take_if_free(lock)
        _hand_over(event, lock)
    finally:
        os.close(lock)


def _take_if_free(lock: int) -> None:
    """The keeper inherits it, so a command that runs right after the hook waits for the draft."""
    import fcntl

    try:  # noqa: SIM105  (contextlib is too slow to load in a hook)
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        pass


def _hand_over(event: Event, lock: int) -> None:
    """By posix_spawn, since a fork would make the hook copy its memory. The prompt goes through a pipe."""
    payload = {"cwd": event.cwd} | {name: event.text(name) for name in _FIELDS}
    keeper = [sys.executable, "-P", "-m", "curator.agents.capture.keeper", event.store.path, event.agent]
    reading, writing = os.pipe()
    with open(writing, "wb") as pipe:
        try:
            os.set_inheritable(lock, True)
            streams: list[tuple[Any, ...]] = [
                (os.POSIX_SPAWN_DUP2, reading, 0),
                # The agent waits for as long as its own pipes are open.
                *((os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)),
            ]
            # A process group of its own, since agents end a hook's whole group.
            child = os.posix_spawn(
                sys.executable, [*keeper, str(lock)], os.environ, file_actions=streams, setpgroup=0
            )
        finally:
            os.close(reading)
        os.setpriority(os.PRIO_PROCESS, child, min(os.getpriority(os.PRIO_PROCESS, 0) + 5, 19))
        pipe.write(json.dumps(payload, ensure_ascii=False).encode(errors="replace"))
