"""Starts detached, low-priority work from a hook, so that machines stay in step with no daemon."""

from __future__ import annotations

import os
import sys
import time

from curator.hooks.event import CATCH_UP_LOCK
from curator.system.location import KEPT_BLOCKS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from io import FileIO

    from curator.hooks.event import Event
    from curator.system.location import Store

_BACKGROUND_ACTORS = ("maintain_as", "import_as", "auto_as")


def handle(event: Event) -> None:
    store, settings = event.store, event.settings
    stamp, interval = store.machine.path("background.started"), settings["sync_minutes"] * 60
    if not _is_due(stamp, interval):
        return
    has_jobs = any(settings[name] for name in _BACKGROUND_ACTORS) or os.path.exists(
        store.machine.path(KEPT_BLOCKS)
    )
    if (has_jobs or store.remote) and _take_turn(stamp, interval):
        _start(store, "background")


def finish_catching_up(store: Store) -> None:
    """After a large pull, the cache takes longer than a hook may. Any reading command completes it."""
    if file := _locked(store.local(CATCH_UP_LOCK)):
        with file:
            _start(store, "status", holding=file.fileno())


def is_catching_up(store: Store) -> bool:
    """Whether the process that `finish_catching_up` started is still at work."""
    file = _locked(store.local(CATCH_UP_LOCK))
    if file:
        with file:
            os.unlink(store.local(CATCH_UP_LOCK))
    return not file and os.access(store.machine.path(), os.W_OK)


def _is_due(stamp: str, seconds: float) -> bool:
    try:
        status = os.stat(stamp)
    except OSError:
        return True
    # A stamp from the future means that the clock was put back.
    return not status.st_size or abs(time.time() - status.st_mtime) >= seconds


def _take_turn(stamp: str, seconds: float) -> bool:
    """True for just one of the hooks that ask within so many seconds."""
    file = _locked(stamp)
    if not file:
        return False
    with file:
        if due := _is_due(stamp, seconds):
            file.truncate(0)
            file.write(b"\n")
    return due


def _locked(path: str) -> FileIO | None:
    """None if another process has the lock or the store is read-only. filelock is too slow to load."""
    import fcntl

    file = None
    try:
        file = open(path, "ab", buffering=0)  # noqa: SIM115
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        if file:
            file.close()
        return None
    return file


def _start(store: Store, command: str, holding: int | None = None) -> None:
    """By fork and exec, since loading subprocess would add half to a hook's time.

    The lock on the file `holding` lasts as long as the new process.
    """
    environment = {**os.environ, "CURATE_HOST": store.host}
    if child := os.fork():
        os.waitpid(child, 0)
        return
    try:
        os.setsid()  # Agents end a hook's whole process group.
        if os.fork() == 0:
            os.nice(10)
            os.chdir(store.path)
            nothing = os.open(os.devnull, os.O_RDWR)
            for stream in range(3):
                os.dup2(nothing, stream)  # The agent waits for as long as its pipes are open.
            if holding is not None:
                os.set_inheritable(holding, True)
            # -P keeps a folder named `curator` in the working directory from being run.
            program = [sys.executable, "-P", "-m", "curator", "--store", store.path, command]
            os.execve(sys.executable, program, environment)
    finally:
        os._exit(0)
