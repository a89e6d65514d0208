"""The remote's part in a decision: fetch before it, push after it, and never stand in its way."""

from __future__ import annotations

from curator.errors import CurateError
from curator.machine.location import Store


class Sharing:
    def __init__(self, store: Store, offline: bool) -> None:
        self._store = store
        self._in_reach = bool(store.remote) and not offline
        self._theirs: str | None = None
        self.notes: list[str] = []

    def fetch(self) -> None:
        self._talk(pushing=False)

    def push(self) -> bool:
        self._talk(pushing=True)
        return self._in_reach

    def _talk(self, pushing: bool) -> None:
        if not self._in_reach:
            return
        from curator.store.sync import exchange

        try:
            with exchange(self._store) as talk:
                talk.theirs = self._theirs
                if pushing:
                    talk.push()
                else:
                    talk.pull()
            self._theirs = talk.theirs
            self.notes += talk.notes
        except (CurateError, OSError) as error:
            self._in_reach = False
            problem = error.message if isinstance(error, CurateError) else str(error)
            self.notes.append(
                f"{problem}\nThe work stays on this machine, unpushed, until `curate sync` succeeds."
            )
