"""Fetch, merge and push until this machine and the remote agree."""

import random
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from curator.cache.open import open_cache
from curator.errors import CurateError, Refused
from curator.model import layout
from curator.store import remote, tracking
from curator.store.merge import merge
from curator.store.screening import secrets_added, secrets_in_messages
from curator.store.transaction import Transaction, write
from curator.system import git_history
from curator.system.location import MAIN, Store
from curator.system.locks import locked

_ATTEMPTS = 10
_FIRST_FETCH_SECONDS = 1800


class Exchange:
    """One conversation with the remote, and what has come of it so far."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.theirs: str | None = None
        self.received: Counter[str] = Counter()
        self.sent: Counter[str] = Counter()
        self.notes: list[str] = []

    def fetch(self) -> None:
        if not self.store.exists() and remote.branches(self.store):
            # The remote answers, and a whole store may take long to arrive.
            self.theirs = remote.fetch(self.store, _FIRST_FETCH_SECONDS)
        else:
            self.theirs = remote.fetch(self.store)

    def pull(self, *, restore: bool = False) -> None:
        self.fetch()
        if not restore:
            self._require_no_rewrite()
        if self.theirs and self.theirs != self.store.ref(MAIN):
            write(self.store, self._merge, may_be_empty=True)
        tracking.note_synced(self.store, self.theirs)

    def push(self) -> None:
        """Pushes, merging again whenever another machine was first. Call it after `pull`."""
        for attempt in range(_ATTEMPTS):
            head = self.store.head()
            if head == self.theirs:
                return
            outgoing = git_history.history(self.store.git, self.theirs, head)
            self._require_no_secret(head, outgoing)
            if remote.push(self.store, head):
                self.theirs = head
                tracking.note_synced(self.store, head)
                self.sent += _count_new(outgoing)
                return
            time.sleep(random.uniform(0, 0.05 * 1.6**attempt))
            self.pull()
        raise remote.Unreachable(
            f"The remote's branch was moving or locked at each of {_ATTEMPTS} tries to push.",
            "Nothing is lost. Run `curate sync` again.",
        )

    def _merge(self, transaction: Transaction) -> None:
        assert self.theirs
        self.received += merge(transaction, self.theirs)
        self.notes += transaction.notes

    def _require_no_rewrite(self) -> None:
        git, seen = self.store.git, tracking.last_sync(self.store).get("commit")
        if seen and not (self.theirs and git.is_ancestor(seen, self.theirs)) and git.sizes([seen]):
            raise Refused(
                f"The remote's history was rewritten: it no longer holds commit {seen[:10]}. "
                "Nothing was changed.",
                "If that was an accident, `curate sync --restore` puts our history back.\n"
                "If it was meant, as after a leak, `curate sync --adopt` takes the remote's history "
                "and keeps only our unpushed work.",
            )

    def _require_no_secret(self, head: str, outgoing: list[git_history.FileChange]) -> None:
        git, by_hand = self.store.git, [change for change in outgoing if not change.commit.by_curate]
        with open_cache(self.store) as cache:
            allowed = cache.allowed
        found = [*secrets_added(git, by_hand, allowed), *secrets_in_messages(git, self.theirs, head, allowed)]
        if found:
            listed = "".join(f"\n  {each}" for each in found)
            raise Refused(
                f"A commit that was made by hand holds a secret, so nothing was pushed:{listed}",
                "`curate sync --adopt` commits the unpushed work anew, without it.",
            )


@contextmanager
def exchange(store: Store) -> Iterator[Exchange]:
    """Opens a conversation with the remote.

    Only one process talks to the remote at a time. A failure is kept for `status` to show.
    """
    with locked(store, "sync"):
        try:
            yield Exchange(store)
        except CurateError as error:
            with suppress(OSError):
                tracking.note_failure(store, error.message)
            raise


def _count_new(history: list[git_history.FileChange]) -> Counter[str]:
    """Counts the records and submissions that commits add. One that only moves is not new."""
    balance: Counter[tuple[str, str | None]] = Counter()
    for change in history:
        if (role := layout.role_of(change.path)) in ("record", "submission"):
            balance[role, change.new] += 1
            balance[role, change.old] -= 1
    return Counter(role for (role, blob), count in balance.items() if blob and count > 0)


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
