"""The store's locks, and the lock files that a killed git leaves behind."""

from __future__ import annotations

import errno
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from curator.errors import Unavailable
from curator.system.location import Store

PATIENCE = 120.0
_GIT_PATIENCE = 10.0
# These run long and never take the locks that we need.
_HARMLESS = {
    "log",
    "show",
    "diff",
    "blame",
    "grep",
    "cat-file",
    "fsmonitor--daemon",
    "gc",
    "repack",
    "pack-objects",
}


@contextmanager
def locked(store: Store, name: str = "write", patience: float = PATIENCE) -> Iterator[None]:
    """`write` guards the ref, work tree and lease. `sync` guards fetching and pushing."""
    # The file is never deleted: a second process would lock its successor while the first still ran.
    lock = FileLock(store.local(f"{name}.lock"), timeout=patience, fallback_to_soft=False)
    try:
        lock.acquire(poll_interval=0.02)
    except Timeout:
        raise Unavailable(
            f"Another curate process has held the {name} lock of {store.path} for {patience:g} seconds.",
            "Try again when it has finished.",
        ) from None
    except OSError as error:
        if error.errno not in (errno.EROFS, errno.EACCES, errno.EPERM):
            raise
        raise Unavailable(
            f"The store at {store.path} cannot be written from here ({error.strerror}).",
            "In an agent's sandbox, submit, review and decide with the MCP tool of the command's name, such "
            "as mcp__curate__submit. Leave any other command to the user.",
        ) from None
    try:
        yield
    finally:
        lock.release()


def clear_git_locks(store: Store, *names: str) -> None:
    """Wait for a live git to finish with these lock files; remove them if it is dead."""
    deadline = time.monotonic() + _GIT_PATIENCE
    while found := {
        path: seen for name in names if (seen := _identity(path := os.path.join(store.git_dir, name)))
    }:
        if not (process := _git_at_work(store)):
            for path, seen in found.items():
                if _identity(path) == seen:  # Otherwise a new git has taken it meanwhile.
                    with suppress(FileNotFoundError):
                        os.unlink(path)
        elif time.monotonic() < deadline:
            time.sleep(0.05)
        else:
            raise Unavailable(
                f"git (process {process}) is at work in the store, which has {next(iter(found))}.",
                "Let it finish, or end it, and try again.",
            )


def _identity(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_ctime_ns


def _git_at_work(store: Store) -> int | None:
    """Git closes a lock file while it still holds it, so the sign is a git process inside the store."""
    import psutil

    inside = os.path.realpath(store.path) + os.sep
    for process in psutil.process_iter(["name", "cmdline", "cwd"]):
        words = process.info["cmdline"] or []
        if not (process.info["name"] or "").startswith("git") or not words or _HARMLESS.intersection(words):
            continue
        if f"{process.info['cwd']}{os.sep}".startswith(inside) or any(store.path in word for word in words):
            return process.pid
    return None
