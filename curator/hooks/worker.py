"""The process that `handover` starts. The event is on standard input."""

import importlib
import json
import signal
import sys

from curator.hooks.event import Event
from curator.hooks.failures import record_failure
from curator.system.location import Store

_SECONDS = 60


def main(store_path: str, agent: str, job: str, lock: str) -> None:
    """`lock` is an open descriptor of the job's lock, which the hook has taken if it was free."""
    signal.alarm(_SECONDS)
    store, event = Store(store_path), None
    try:
        event = Event(store, agent, json.load(sys.stdin.buffer))
        importlib.import_module(f"curator.hooks.{job}").work(event, int(lock))
    except Exception as error:
        record_failure(store, event, job, error)


if __name__ == "__main__":
    main(*sys.argv[1:])
