"""The process that the prompt hook starts: it judges the event on standard input, and keeps the drafts."""

import fcntl
import json
import signal
import sys

from curator.agents.capture.statements import lasting_statements
from curator.agents.event import Event
from curator.agents.failures import record_failure
from curator.machine.location import Store

_SECONDS = 60


def main(store_path: str, agent: str, lock: str) -> None:
    """`lock` is an open descriptor of the drafts' lock, which the hook has taken if it was free."""
    signal.alarm(_SECONDS)
    store, event = Store(store_path), None
    try:
        event = Event(store, agent, json.load(sys.stdin.buffer))
        if statements := lasting_statements(event.text("prompt")):
            from curator.agents.capture.drafts import keep

            fcntl.flock(int(lock), fcntl.LOCK_EX)
            keep(event, statements)
    except Exception as error:
        record_failure(store, event, "capture.keeper", error)


if __name__ == "__main__":
    main(*sys.argv[1:])
