"""Fetch, merge and push until this machine and the remote agree."""

import random
import re
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Self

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

    def __enter__(self) -> Self:
        """Only one process talks to the remote at a time."""
        self._lock = locked(self.store, "sync")
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        with self._lock, suppress(OSError):
            if isinstance(error, CurateError):
                tracking.note_failure(self.store, error.message)  # For `status` to show.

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
            self._require_no_rewrite()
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
        store, before = self.store, tracking.last_sync(self.store).get("offered")
        parts = (re.sub(_NOT_IN_A_REF, "-", part) for part in (store.machine.person, store.host))
        name = remote.BRANCHES + "/".join(parts)
        self._squash(theirs)
        head, tip = store.head(), remote.fetched_branches(store).get(name, "")
        ahead = git_history.difference(store.git, theirs, head)
        if not (_count_new(ahead) or any(layout.role_of(each.path) == "companion" for each in ahead)):
            return self._settled(theirs, {"offered": head})  # A repair alone is worth no pull request.
        if not (tip and store.git.is_ancestor(head, tip)):
            if not self._move_branch(name, tip, head, is_ours=tip == before):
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

    def _move_branch(self, name: str, tip: str, head: str, is_ours: bool) -> bool:
        """Forces the branch if it is as we left it. If not, or if that is denied, it builds on its tip."""
        store = self.store
        may_join = tip and store.git.are_related(head, tip)  # Never link to a purged history.
        if is_ours or not may_join:
            with suppress(*[remote.BranchRefused] if may_join else ()):
                return remote.push(store, {name: head}, {name: tip})
        joined = commits.build(store, commits.identity(store), "Update the branch\n", [head, tip], [], {})
        return remote.push(store, {name: joined})

    def _squash(self, theirs: str) -> None:
        if self.store.git.text("rev-parse", f"{self.store.head()}^@") != theirs:
            write(self.store, lambda transaction: squash(transaction, theirs))

    def _merge(self, transaction: Transaction, theirs: str, purging: bool) -> None:
        self.received += merge(transaction, theirs, purging=purging)
        self.notes += transaction.notes

    def _require_no_rewrite(self) -> None:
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
                raise HoldsRedacted("Unpushed commits hold redacted text.", "Run `curate sync`.")
            by_hand = self.by_hand(outgoing)
            found = [
                *secrets_added(git, [each for each in by_hand if not each.commit.by_curate], cache.allowed),
                *secrets_in_messages(git, self.theirs, head, cache.allowed),
                *(damage for _, damage in kept_from_team(store, cache, by_hand)),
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


def _count_new(history: list[FileChange]) -> Counter[str]:
    """Counts the records and submissions that commits add. One that only moves is not new."""
    balance: Counter[tuple[str, str | None]] = Counter()
    for change in history:
        if (role := layout.role_of(change.path)) in ("record", "submission"):
            balance[role, change.new] += 1
            balance[role, change.old] -= 1
    return Counter(role for (role, blob), count in balance.items() if blob and count > 0)


class Sharing:
    """The fetch before a decision and the push after it. A failure is only a note."""

    def __init__(self, store: Store, offline: bool) -> None:
        self._talk = Exchange(store)
        self._in_reach = bool(store.remote) and not offline
        self.notes = self._talk.notes

    def fetch(self) -> None:
        self._try(self._talk.pull)

    def push(self) -> bool:
        """Whether the work has reached the remote's main."""
        self._try(self._talk.push)
        return self._in_reach and not self._talk.waiting_on

    def _try(self, step: Callable[[], None]) -> None:
        try:
            if self._in_reach:
                with self._talk:
                    step()
        except (CurateError, OSError) as error:
            self._in_reach = False
            problem = error.message if isinstance(error, CurateError) else str(error)
            self.notes.append(
                f"{problem}\nThe work stays on this machine, unpushed, until `curate sync` succeeds."
            )
