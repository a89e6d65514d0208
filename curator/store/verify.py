"""Checks a store, what is staged in it, and what is pushed to its remote."""

import os
from collections.abc import Iterable, Iterator
from functools import reduce
from operator import add
from typing import Any, NamedTuple

from curator.cache import database
from curator.cache.as_of import commit_named
from curator.cache.catch_up import catch_up
from curator.cache.queries import Cache, open_as_it_is
from curator.cache.records import all_entries, changed_subjects, followed_changes, record_ids
from curator.cache.submissions import submission_ids
from curator.errors import CurateError, Refused
from curator.model import layout
from curator.model.claim import SHORT_ID
from curator.store import files_on_disk, setup
from curator.store.commit_checks import (
    check_only_added,
    check_proposed,
    check_purges,
    check_roles,
    staged_commit,
)
from curator.store.damage import Damage, explain
from curator.store.remote import BRANCHES
from curator.store.screening import missed_by_redaction, secrets_added
from curator.store.transaction import Transaction, repair, write
from curator.system import git_history
from curator.system.git_history import FileChange
from curator.system.location import MAIN, Store
from curator.system.locks import locked


class Audit(NamedTuple):
    problems: list[Damage]
    notes: list[str]
    records: int
    submissions: int

    @classmethod
    def of_failure(cls, failure: CurateError) -> "Audit":
        return cls([Damage("the store", str(failure))], [], 0, 0)

    @classmethod
    def of_all(cls, audits: Iterable["Audit"]) -> "Audit":
        return cls(*(reduce(add, values) for values in zip(*audits, strict=True)))

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"ok": not self.problems, "problems": [p.as_json() for p in self.problems]}


def check_staged(store: Store) -> list[Damage]:
    return check_proposed(store, staged_commit(store), staged=True)


def check_push(store: Store, updates: str) -> list[Damage]:
    """What is wrong with a push.

    `updates` is a pre-receive hook's input: the old commit, the new one and the ref, on each line.
    """
    found = []
    for old, new, ref in (line.split(" ", 2) for line in updates.splitlines() if line.strip()):
        if ref != MAIN and not ref.startswith(f"refs/heads/{BRANCHES}"):
            found.append(Damage(ref, f"a store has only the branches main and {BRANCHES}*"))
        elif new.strip("0"):  # Rewriting is for git's own setting, which `protect` sets.
            found += check_proposed(store, new)
            if ref == MAIN and not store.git.is_ancestor(old, new):
                database.delete_file(store)  # It would outlast a purge.
        elif ref == MAIN:
            found.append(Damage(ref, "it cannot be deleted"))
    return found


def verify(store: Store, *, since: str = "", mend: bool = False) -> Audit:
    """Checks every file, link and commit of a store.

    From git alone, trusting no cache. With `since`, history is judged from there on, and strictly.
    """
    notes = _mend(store) if mend else []
    # A checkout made for CI may have no branch.
    head = (
        not store.exists() and os.path.isdir(store.git_dir) and commit_named(store, "HEAD")
    ) or store.head()
    git, start = store.git, _start(store, since)
    with database.open_empty() as cache:
        indexer = catch_up(git, cache, head)
        history = git_history.history(git, start, head)
        problems = explain(git, cache, indexer.tree.differences(), head) + list(_broken_links(cache))
        screened = (
            history if since else [_as_rendered(each) for each in git_history.difference(git, None, head)]
        )
        problems += secrets_added(git, screened, cache.allowed)
        problems += [*check_roles(git, history), *missed_by_redaction(cache), *check_purges(git, cache, head)]
        # Damage that has been mended must not fail a store for ever, but must fail the push that brought it.
        for damage in check_only_added(git, cache, history):
            if since:
                problems.append(damage)
            elif damage.path not in {problem.path for problem in problems}:
                notes.append(f"{damage}; it has been put back.")
        problems += [
            Damage(change.path, "it was changed by hand and not committed") for change in _edited(store, head)
        ]
        if _cache_differs(store, cache):
            problems.append(Damage("the cache", "it does not match the records"))
        totals = len(record_ids(cache)), len(submission_ids(cache))
    return Audit(list(dict.fromkeys(problems)), notes, *totals)


def _start(store: Store, since: str) -> str | None:
    if not since.strip("0"):  # Hosts give zeros as the commit before a first push.
        return None
    if commit := commit_named(store, since):
        return commit
    raise Refused("--since does not name a commit of the store.", "In CI, fetch the whole history.")


def _as_rendered(change: FileChange) -> FileChange:
    """The change, less a generated file's content: that only repeats records, which are screened."""
    return change._replace(new=None) if layout.role_of(change.path) == "generated" else change


def _broken_links(cache: Cache) -> Iterator[Damage]:
    known = changed_subjects(cache)
    subjects = {subject for subject, _ in known}
    submissions = submission_ids(cache) | {s[5:] for s in subjects if s.startswith("file:")}
    followed = followed_changes(cache)
    for entry in all_entries(cache):
        change = entry.change
        if (change.subject, entry.record) in followed:
            continue  # A later record has settled it.
        for record in change.follows:
            if (change.subject, record) not in known:
                yield Damage(entry.path, f"it follows record {record[:SHORT_ID]}, which is missing")
        if change.kind == "claim" and change.by and f"claim:{change.by}" not in subjects:
            yield Damage(entry.path, f"it names claim {change.by[:SHORT_ID]}, which is missing")
        if change.kind == "submission" and change.outcome == "promoted" and change.name not in submissions:
            yield Damage(entry.path, f"it promotes submission {change.name[:SHORT_ID]}, which is missing")


def _edited(store: Store, head: str) -> list[FileChange]:
    """Committed files that differ on disk, other than those that a killed write has yet to update."""
    lagging = {change.path for change in files_on_disk.lagging(store, head)}
    hash_name = git_history.hash_name(store.git, head)
    return [
        FileChange(change.path, None, change.new)
        for change in git_history.difference(store.git, None, head)
        if git_history.is_regular(change.new) and change.path not in lagging
        if layout.role_of(change.path) in ("record", "submission", "generated")
        if files_on_disk.blob_on_disk(
            hash_name, os.path.join(store.path, git_history.decode_path(change.path))
        )
        != change.new
    ]


def _cache_differs(store: Store, rebuilt: Cache) -> bool:
    """Whether the kept cache disagrees with one that was rebuilt.

    A cache that is missing or behind is no fault: the next command catches up.
    """
    kept = open_as_it_is(store)
    if kept is None:
        return False
    with kept:
        return kept.commit == rebuilt.commit and database.differ(kept, rebuilt)


def _mend(store: Store) -> list[str]:
    store.head()
    with locked(store):
        database.delete_file(store)
    return write(store, repair) + write(store, _restore_files)


def _restore_files(transaction: Transaction) -> list[str]:
    store, head = transaction.store, transaction.store.head()
    setup.configure(store)
    return files_on_disk.check_out(store, transaction.indexer.tree, _edited(store, head), head)
