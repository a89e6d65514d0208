"""UserPromptSubmit: hands a prompt that may state a lasting preference to a process of its own.

Judging and masking it would take longer than all the rest of the hook, so the agent does not wait for that.
"""

from __future__ import annotations

import os

from curator.agents.capture.cues import has_cue

TYPE_CHECKING = False
if TYPE_CHECKING:
    from curator.agents.event import Event

LOCK = "drafts"
_SECONDS = 30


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
        if child := os.fork():
            os.setpgid(child, child)  # Agents end a hook's whole process group.
        else:
            _capture_and_exit(event, lock)
    finally:
        os.close(lock)


def _take_if_free(lock: int) -> None:
    """The child inherits it, so a command that runs right after the hook waits for the draft."""
    import fcntl

    try:  # noqa: SIM105  (contextlib is too slow to load in a hook)
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        pass


def _capture_and_exit(event: Event, lock: int) -> None:
    try:
        nothing = os.open(os.devnull, os.O_RDWR)
        for stream in range(3):
            os.dup2(nothing, stream)  # The agent waits for as long as its pipes are open.
        os.nice(5)
        import fcntl
        import signal

        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(_SECONDS)
        fcntl.flock(lock, fcntl.LOCK_EX)
        _capture(event)
    except Exception as error:
        from curator.agents.failures import record_failure

        record_failure(event.store, event, "capture.prompt", error)
    finally:
        os._exit(0)


def _capture(event: Event) -> None:
    from curator.agents.capture.statements import lasting_statements

    if statements := lasting_statements(event.text("prompt")):
        from curator.agents.capture.drafts import keep

        keep(event, statements)
