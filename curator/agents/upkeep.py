"""Starts detached, low-priority work from a hook, so that machines stay in step with no daemon."""

from __future__ import annotations

import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from curator.agents.event import Event
    from curator.machine.location import Store

_BACKGROUND_ACTORS = ("maintain_as", "import_as", "auto_as")
_CATCH_UP_SECONDS = 60


def handle(event: Event) -> None:
    store, settings = event.store, event.settings
    stamp, interval = store.local("background.started"), settings["sync_minutes"] * 60
    if not _is_due(stamp, interval):
        return
    if (store.remote or any(settings[name] for name in _BACKGROUND_ACTORS)) and _take_turn(stamp, interval):
        _start(store, "background")


def finish_catching_up(store: Store) -> None:
    """After a large pull, the cache takes longer than a hook may. Any reading command completes it."""
    if _take_turn(store.local("catch-up.started"), _CATCH_UP_SECONDS):
        _start(store, "status")


def _is_due(stamp: str, seconds: float) -> bool:
    try:
        status = os.stat(stamp)
    except OSError:
        return True
    # A stamp from the future means that the clock was put back.
    return not status.st_size or abs(time.time() - status.st_mtime) >= seconds


def _take_turn(stamp: str, seconds: float) -> bool:
    """True for just one of the hooks that ask within so many seconds."""
    import fcntl

    try:
        with open(stamp, "ab", buffering=0) as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if not _is_due(stamp, seconds):
                return False
            file.truncate(0)
            file.write(b"\n")
    except OSError:
        return False  # Another hook is taking it, or the store is read-only.
    return True


def _start(store: Store, command: str) -> None:
    """By fork and exec, since loading subprocess would add half to a hook's time."""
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
            os.closerange(3, 1024)
            # -P keeps a folder named `curator` in the working directory from being run.
            program = [sys.executable, "-P", "-m", "curator", "--store", store.path, command]
            os.execve(sys.executable, program, environment)
    finally:
        os._exit(0)
