"""Remembers the cases that the model could not settle, so that it is not paid for them again and again."""

from __future__ import annotations

import time

from curator.agents.auto.case import Case
from curator.agents.questions import keep_questions, questions
from curator.machine.files import read_state, write_state
from curator.machine.location import Store

_FILE = "auto.json"
_HOUR = 3600
_LONGEST_WAIT = 24 * _HOUR


class Ledger:
    """Use it under the lock of `review --auto`."""

    def __init__(self, store: Store, waiting: set[str]) -> None:
        """What is no longer `waiting` is forgotten."""
        self._store = store
        self._tries = {name: each for name, each in read_state(store.local(_FILE)).items() if name in waiting}
        self._questions = {name: each for name, each in questions(store).items() if name in waiting}
        self._save()

    def open_question(self, case: Case) -> str:
        """Empty if there is none, or if the evidence or the user's words have changed since it was asked."""
        is_same = self._tries.get(case.id, {}).get("digest") == case.digest
        return self._questions.get(case.id, "") if is_same else ""

    def is_resting(self, name: str) -> bool:
        """After a failure: an hour, then twice as long each time."""
        last = self._tries.get(name, {})
        failures = last.get("failures", 0)
        return bool(failures) and 0 <= time.time() - last["at"] < min(_HOUR << failures - 1, _LONGEST_WAIT)

    def last_failure(self, name: str) -> str:
        return str(self._tries.get(name, {}).get("error", ""))

    def asked(self, name: str, digest: str, question: str) -> None:
        self._tries[name] = {"digest": digest}
        self._questions[name] = question
        self._save()

    def failed(self, name: str, error: str) -> None:
        failures = self._tries.get(name, {}).get("failures", 0) + 1
        self._tries[name] = {"failures": failures, "at": time.time(), "error": error}
        self._save()

    def settled(self, name: str) -> None:
        self._tries.pop(name, None)
        self._questions.pop(name, None)
        self._save()

    def _save(self) -> None:
        write_state(self._store.local(_FILE), self._tries)
        keep_questions(self._store, self._questions)
