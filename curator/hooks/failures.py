"""The log of hook failures. Hooks fail open and in silence, so `doctor` reads it."""

from __future__ import annotations

import json
import os
import time

from curator.errors import CurateError
from curator.model.text import one_line
from curator.system.files import read_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from curator.hooks.event import Event
    from curator.system.location import Store

LOG = "hook-failures.jsonl"
_OLDER_LOG = "hook-failures.1.jsonl"
_LOG_BYTES = 64_000
_FIELDS = {"at", "agent", "event", "handler", "error"}


def record_failure(store: Store, event: Event | None, handler: str, error: BaseException) -> None:
    """Tell standard error, and the log unless the event is a probe. Never raises."""
    entry = {
        "at": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "agent": event.agent if event else "",
        "event": event.name if event else "",
        "handler": handler,
        "error": describe(error),
    }
    try:
        if os.path.isdir(store.machine.path()) and not (event and event.probe):
            _append(store, json.dumps(entry))
    except OSError:
        pass  # A read-only or full disk.
    try:  # noqa: SIM105  (contextlib is too slow to load in a hook)
        os.write(2, f"curate hook: {handler}: {entry['error']}\n".encode(errors="replace"))
    except OSError:
        pass


def read_failures(store: Store) -> list[dict[str, str]]:
    """Oldest first, each with `at` (UTC), `agent`, `event`, `handler` and `error`."""
    failures = []
    for line in (read_text(store.machine.path(_OLDER_LOG)) + read_text(store.machine.path(LOG))).splitlines():
        try:
            entry = json.loads(line)
        except ValueError:
            continue  # Torn by a full disk.
        if isinstance(entry, dict) and entry.keys() >= _FIELDS:
            failures.append(entry)
    return failures


def _append(store: Store, line: str) -> None:
    with open(store.machine.path(LOG), "a", encoding="ascii") as log:
        log.write(line + "\n")
        if log.tell() > _LOG_BYTES:
            os.replace(store.machine.path(LOG), store.machine.path(_OLDER_LOG))


def describe(error: BaseException) -> str:
    """An arbitrary exception may quote the prompt, so for those only the kind and place are kept."""
    kind = type(error).__name__
    if isinstance(error, CurateError):
        return one_line(str(error))
    if not isinstance(error, Exception) or isinstance(error, ImportError):
        return f"{kind}: {error}"
    cause = getattr(error, "strerror", None) or getattr(error, "sqlite_errorname", None)
    place = error.__traceback__
    while place and place.tb_next:
        place = place.tb_next
    where = f" at {place.tb_frame.f_globals.get('__name__')}:{place.tb_lineno}" if place else ""
    return f"{kind}{f' ({cause})' if cause else ''}{where}"
