"""Fetch, merge and push until this machine and the remote agree."""

import random
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from curator.cache.open import open_cache
from curator.errors import CurateError, Refused
from curator.model import layout
from curator.store import commits, remote, tracking
from curator.store.merge import merge, require_kin, squash
from curator.store.screening import kept_from_team, redacted_blobs, secrets_added, secrets_in_messages
from curator.store.transaction import Transaction, write
from curator.system import git_history
from curator.system.git_history import FileChange
from curator.system.location import MAIN, Store
from curator.system.locks import locked

_ATTEMPTS = 10
_FIRST_FETCH_SECONDS = 1800
_DECISIONS_WAIT = (
    "Its decisions hold only here until a pull request merges it. `curate sync --withdraw` drops them."
)
_NOT_IN_A_REF = r"[^\w@.+-]|^\.|\.(?=\.|lock$|$)"


class HoldsRedacted(Refused):
    """The unpushed commits must be made anew before they may leave."""


class Exchange:
    """One conversation with the remote, and what has come of it so far."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.merging = False  # Whether the user has said that other people may have all of this store.
        self.theirs: str | None = None
        self.received: Counter[str] = Counter()
        self.sent: Counter[str] = Counter()
        self.notes: list[str] = []

    @property
    def own_branch(self) -> str:
        parts = (self.store.machine.person, self.store.host)
        return remote.BRANCHES + "/".join(re.sub(_NOT_IN_A_REF, "-", part) for part in parts)

    @property
    def waiting_on(self) -> str:
        """The branch on which our work awaits a pull request, if it does."""
        return str(tracking.last_sync(self.store).get("branch", ""))

    def fetch(self) -> None:
        # If the remote answers, a whole store may take long to arrive.
        is_first = not self.store.exists() and remote.branches(self.store)
        self.theirs = remote.fetch(self.store, _FIRST_FETCH_SECONDS if is_first else None)

    def pull(self, *, restore: bool = False, purging: bool = False) -> None:
        self.fetch()
        if not (restore or purging):
            self.require_no_rewrite()
        if (theirs := self.theirs) and theirs != self.store.ref(MAIN):
            require_kin(self.store, theirs, stale_is_fine=False, strangers_are_fine=self.merging)
            write(self.store, lambda each: self._merge(each, theirs, purging), may_be_empty=True)
        tracking.note_synced(self.store, theirs)

    def push(self) -> None:
        """Pushes main, or our own branch if the remote refuses main. Call it after `pull`."""
        self.until_first(self._push)

    def until_first(self, push: Callable[[], bool], *, purging: bool = False) -> None:
        """Repeats a push, merging again whenever another machine was first."""
        for attempt in range(_ATTEMPTS):
            if push():
                return
            time.sleep(random.uniform(0, 0.05 * 1.6**attempt))
            self.pull(purging=purging)
        raise remote.Unreachable(
            f"The remote's branch was moving or locked at each of {_ATTEMPTS} tries to push.",
            "Nothing is lost. Run the command again.",
        )

    def delete_own_branch(self) -> bool:
        """Deletes the branch that our work waited on. False if it has moved since the fetch."""
        name = self.waiting_on
        tip = name and remote.fetched_branches(self.store).get(name)
        return not tip or remote.push(self.store, {name: ""}, {name: tip})

    def _push(self) -> bool:
        store, theirs = self.store, self.theirs
        outgoing = self.require_fit_to_push()
        if theirs and self.waiting_on:
            self._squash(theirs)
        if (head := store.head()) != theirs:
            try:
                if not remote.push(store, {"main": head}):
                    return False
            except remote.BranchRefused:
                if not theirs:
                    raise
                return self._offer(theirs)
            self.sent += _count_new(outgoing)
        return self._settled(head, {})

    def _settled(self, theirs: str, state: dict[str, str]) -> bool:
        """Notes that nothing waits any more."""
        with suppress(remote.BranchRefused):
            self.delete_own_branch()
        self.theirs = theirs
        tracking.note_synced(self.store, theirs, state)
        return True

    def _offer(self, theirs: str) -> bool:
        """Puts our work on our own branch, as one commit on their main, which any kind of merge can take."""
        store, name, before = self.store, self.own_branch, tracking.last_sync(self.store).get("offered")
        self._squash(theirs)
        head, tip = store.head(), remote.fetched_branches(store).get(name, "")
        ahead = git_history.difference(store.git, theirs, head)
        if not (_count_new(ahead) or any(layout.role_of(each.path) == "companion" for each in ahead)):
            return self._settled(theirs, {"offered": head})  # A repair alone is worth no pull request.
        if not (tip and store.git.is_ancestor(head, tip)):
            try:
                is_pushed = remote.push(store, {name: head}, {name: tip})
            except remote.BranchRefused:
                if not (tip and store.git.are_related(head, tip)):  # Never link to a purged history.
                    raise
                joined = commits.build(
                    store, commits.identity(store), "Update the branch\n", [head, tip], [], {}
                )
                is_pushed = remote.push(store, {name: joined})
            if not is_pushed:
                return False
            had = tip and before and git_history.difference(store.git, theirs, before)
            self.sent += _count_new(ahead) - _count_new(had or [])
        records = [each.path for each in ahead if each.new and layout.role_of(each.path) == "record"]
        tracking.note_synced(store, theirs, {"branch": name, "offered": head, "unmerged": records})
        self.notes.append(
            f"The remote refuses main, so the work is on its branch {name}. "
            + (_DECISIONS_WAIT if records else "A curator's sync takes the submissions from there.")
        )
        return True

    def _squash(self, theirs: str) -> None:
        if self.store.git.text("rev-parse", f"{self.store.head()}^@") != theirs:
            write(self.store, lambda transaction: squash(transaction, theirs))

    def _merge(self, transaction: Transaction, theirs: str, purging: bool) -> None:
        self.received += merge(transaction, theirs, purging=purging)
        self.notes += transaction.notes

    def require_no_rewrite(self) -> None:
        git, seen = self.store.git, tracking.last_sync(self.store).get("commit")
        if seen and not (self.theirs and git.is_ancestor(seen, self.theirs)) and git.sizes([seen]):
            raise Refused(
                f"The remote's history was rewritten: it no longer holds commit {seen[:10]}. "
                "Nothing was changed.",
                "If that was an accident, `curate sync --restore` puts our history back.\n"
                "If it was meant, as after a leak, `curate sync --adopt` takes the remote's history "
                "and keeps our unpushed work.",
            )

    def require_fit_to_push(self, *, purging: bool = False) -> list[FileChange]:
        """Refuses unpushed commits that may not leave, and else returns their changes."""
        store, git, head = self.store, self.store.git, self.store.head()
        if head == self.theirs:
            return []
        outgoing = git_history.history(git, self.theirs, head)
        with open_cache(store) as cache:
            if not purging and redacted_blobs(cache).intersection(change.new for change in outgoing):
                raise HoldsRedacted(
                    "Unpushed commits hold redacted text, which must not leave.", "Run `curate sync`."
                )
            found = [
                *secrets_added(
                    git, [change for change in outgoing if not change.commit.by_curate], cache.allowed
                ),
                *secrets_in_messages(git, self.theirs, head, cache.allowed),
                *(damage for _, damage in kept_from_team(store, cache, self.by_hand(outgoing))),
            ]
        if found:
            what = "a secret" if found[0].kind == "secret" else "what is not for the team"
            listed = "".join(f"\n  {each}" for each in found)
            raise Refused(
                f"A commit that was made by hand holds {what}, so nothing was pushed:{listed}",
                "`curate sync --adopt` commits the unpushed work anew, without it.",
            )
        return outgoing

    def by_hand(self, outgoing: list[FileChange]) -> list[FileChange]:
        """What came in past curate's own checks: all, if git was used to merge another store in."""
        is_foreign = not self.merging and any(change.commit.is_root for change in outgoing)
        return [each for each in outgoing if not each.commit.by_curate or (is_foreign and self.theirs)]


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


def _count_new(history: list[FileChange]) -> Counter[str]:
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
        """Whether the work has reached the remote's main."""
        self._talk(pushing=True)
        return self._in_reach and not tracking.last_sync(self._store).get("branch")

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
