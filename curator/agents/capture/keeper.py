"""Judges a prompt that the hook has handed over, and keeps its drafts."""

import fcntl

from curator.agents.capture.statements import lasting_statements
from curator.agents.event import Event


def work(event: Event, lock: int) -> None:
    if statements := lasting_statements(event.text("prompt")):
        from curator.agents.capture.drafts import keep

        fcntl.flock(lock, fcntl.LOCK_EX)
        keep(event, statements)
