"""Hands an event to a process of its own, for work that the agent need not wait for.

The process inherits a lock, so whatever needs its result can wait for that lock.
"""

from __future__ import annotations

import fcntl
import json
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from curator.hooks.event import Event

_FIELDS = ("hook_event_name", "prompt", "session_id", "transcript_path")


def hand_over(event: Event, job: str, lock_name: str) -> None:
    """`job` is a module of curator.hooks with a function `work(event, lock)`."""
    try:
        lock = os.open(event.store.machine.path(f"{lock_name}.lock"), os.O_RDWR | os.O_CREAT, 0o600)
    except OSError:
        return  # A read-only store.
    try:
        _take_if_free(lock)
        _spawn(event, job, lock)
    finally:
        os.close(lock)


def wait_for(event: Event, lock_name: str) -> None:
    """The hook's deadline bounds the wait."""
    if os.path.exists(path := event.store.machine.path(f"{lock_name}.lock")):
        with open(path, "rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH)


def _take_if_free(lock: int) -> None:
    try:  # noqa: SIM105  (contextlib is too slow to load in a hook)
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        pass


def _spawn(event: Event, job: str, lock: int) -> None:
    """By posix_spawn, since a fork would make the hook copy its memory. The prompt goes through a pipe."""
    payload = {"cwd": event.cwd} | {name: event.text(name) for name in _FIELDS}
    worker = [sys.executable, "-P", "-m", "curator.hooks.worker", event.store.path, event.agent, job]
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
                sys.executable, [*worker, str(lock)], os.environ, file_actions=streams, setpgroup=0
            )
        finally:
            os.close(reading)
        os.setpriority(os.PRIO_PROCESS, child, min(os.getpriority(os.PRIO_PROCESS, 0) + 5, 19))
        pipe.write(json.dumps(payload, ensure_ascii=False).encode(errors="replace"))
