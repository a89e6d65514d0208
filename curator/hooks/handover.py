"""Hands an event to a process of its own, for work that the agent need not wait for.

That process runs this module, and holds a lock, so whatever needs its result can wait for the lock.
"""

import json
import os
import sys

from curator.agents.adapter import AgentEvent
from curator.hooks.event import Event
from curator.system.location import Store
from curator.system.locks import locked, try_lock
from curator.system.processes import Deadline, DeadlinePassed, detach

_SECONDS = 60
_INHERITED = "inherited"


def hand_over(event: Event, job: str, lock_name: str) -> None:
    """Have `work(event)` of the module `curator.hooks.JOB` run under the machine's lock of that name."""
    store = event.store
    if not os.access(store.machine.path(), os.W_OK):
        return
    # Taken here if it is free, so that nobody gets in before the process has started.
    lock = try_lock(store.machine.lock_file(lock_name))
    arguments = [store.path, event.agent, job, _INHERITED if lock else lock_name]
    payload = json.dumps(vars(event.sent) | {"cwd": event.cwd}, ensure_ascii=False).encode(errors="replace")
    try:
        detach(__name__, arguments, folder=os.curdir, niceness=5, stdin=payload, holding=lock)
    finally:
        if lock:
            lock.close()


def _work(store_path: str, agent: str, job: str, lock_name: str) -> None:
    from contextlib import nullcontext
    from importlib import import_module

    from curator.hooks.failures import record_failure

    store, event = Store(store_path), None
    try:
        with Deadline(_SECONDS, f"the work took more than {_SECONDS} seconds"):
            event = Event(store, agent, AgentEvent(**json.load(sys.stdin.buffer)))
            work = import_module(f"curator.hooks.{job}").work
            with nullcontext() if lock_name == _INHERITED else locked(store.machine, lock_name):
                work(event)
    except (Exception, DeadlinePassed) as error:
        record_failure(store, event, job, error)


if __name__ == "__main__":
    _work(*sys.argv[1:])
