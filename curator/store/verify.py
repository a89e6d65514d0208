"""Checks a store, what is staged in it and what is pushed to its remote, all by the same code."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import reduce
from operator import add
from typing import Any, NamedTuple

from curator.cache import database
from curator.cache.admission import read_added
from curator.cache.as_of import commit_named
from curator.cache.catch_up import catch_up
from curator.cache.queries import Cache, open_as_it_is
from curator.cache.records import (
    all_entries,
    changed_subjects,
    dropped_ids,
    followed_changes,
    held_blobs,
    histories,
    is_dropped,
    purged_ids,
    record_ids,
)
from curator.cache.submissions import submission_ids
from curator.errors import CurateError, Refused
from curator.model import layout
from curator.model.claim import SHORT_ID
from curator.model.record import Record
from curator.model.roles import OWNER_SUBJECTS, may
from curator.store import files_on_disk, setup
from curator.store.remote import BRANCHES
from curator.store.screening import (
    Damage,
    explain,
    kept_from_team,
    missed_by_redaction,
    secrets_added,
    secrets_in_messages,
)
from curator.store.transaction import Transaction, rehearsal, repair, write
from curator.system import git_history
from curator.system.git import Git
from curator.system.git_history import FileChange
from curator.system.location import MAIN, Store
from curator.system.locks import locked
from validator import validate
from validator.submission.schema import Submission

_CAME_BACK = "it was purged, and the history has it again; `curate redact --as owner --purge` removes it"


def _check_proposed(store: Store, new: str, *, staged: bool = False) -> list[Damage]:
    """What would be wrong, and is not wrong already, if main moved to `new`."""
    git = store.git
    with rehearsal(store, hash_name=git_history.hash_name(git, new)) as transaction:
        cache, old = transaction.cache, transaction.head
        before, purged = set(transaction.indexer.tree.differences()), purged_ids(cache)
        base = old if old and git.is_ancestor(old, new) else None
        after = catch_up(git, cache, new).tree.differences()
        # Damage that was there before is let pass. A submission that was committed by hand differs from
        # the wanted tree both before and after its removal, so removals are looked for as well.
        removed = {change.old for change in git_history.difference(git, old, new) if change.new is None}
        fresh = [file for file in after if file not in before or (file.want and file.want in removed)]
        history = git_history.history(git, base, new)
        allowed = cache.allowed
        found = explain(git, cache, fresh, None) + list(_check_roles(git, history))
        secrets = [*secrets_added(git, history, allowed), *secrets_in_messages(git, base, new, allowed)]
        found += [each._replace(commit="") for each in secrets]  # A proposed commit has no name yet.
        found += [Damage(each[:SHORT_ID], _CAME_BACK) for each in held_blobs(cache, purged)]
        if staged:  # A remote knows no checkout, and so cannot tell a file's project.
            found += [damage._replace(commit="") for _, damage in kept_from_team(store, cache, history)]
        for file in read_added(git, [change for change in history if not change.commit.by_curate]):
            if isinstance(file.content, Submission):
                problems = validate(file.data, allowed=allowed).problems
                found += [
                    Damage(file.change.path, p.message, kind=p.kind, line=p.line)
                    for p in problems
                    if p.kind != "secret"
                ]
        return found


def _staged_commit(store: Store) -> str:
    """What `git commit` is about to make, as a commit that no ref names."""
    git, head = store.git, store.ref(MAIN)
    identity = ("-c", "user.name=curate", "-c", "user.email=curate@localhost")
    parents = ("-p", head) if head else ()
    return git.text(
        *identity, "commit-tree", "--no-gpg-sign", "-m", "Staged", *parents, git.text("write-tree")
    )


def _check_roles(git: Git, history: list[FileChange]) -> Iterator[Damage]:
    """Finds records and submissions from an actor that lacked the role when they were committed."""
    moved = {change.old for change in history}
    firsts: dict[str, tuple[FileChange, str, str]] = {}
    for file in read_added(git, history):
        if isinstance(file.content, Record):
            owners_only = any(change.kind in OWNER_SUBJECTS for change in file.content.changes)
            firsts.setdefault(
                file.id, (file.change, file.content.actor, "owner" if owners_only else "curator")
            )
        elif file.content and (file.change.path.startswith(layout.PENDING) or file.change.new not in moved):
            firsts.setdefault(file.id, (file.change, file.content.source_runtime, "submitter"))
    commits = {change.commit.id for change, _, _ in firsts.values()}
    roles = _roles_at(git, [f"{commit}{suffix}" for commit in commits for suffix in ("^", "")])
    for change, actor, needed in firsts.values():
        before, after = roles.get(f"{change.commit.id}^"), roles.get(change.commit.id, {})
        # A first commit has nothing to be judged by. One commit may also add an actor and its work.
        if (
            before
            and not may(before.get(actor), needed)
            and (needed == "owner" or not may(after.get(actor), needed))
        ):
            yield Damage(change.path, f"{actor} lacks the {needed} role", commit=change.commit.id)


def _check_only_added(git: Git, cache: Cache, history: list[FileChange]) -> Iterator[Damage]:
    """Commits that edited or removed a record or a submission, whether or not it was put back since."""
    added = {(change.commit.id, change.new) for change in history}
    undone = [
        FileChange(change.path, change.new, change.old, change.commit)
        for change in history
        if change.old and layout.role_of(change.path) in ("record", "submission")
        if layout.role_of(change.path) == "record" or (change.commit.id, change.old) not in added
    ]
    for file in read_added(git, undone):
        role = layout.role_of(file.change.path)
        dropped = is_dropped(cache, file.id)
        if file.content and not dropped and not (role == "submission" and file.change.commit.by_curate):
            verb = "edited" if file.change.old else "removed"
            yield Damage(file.change.path, f"a {role} was {verb}", commit=file.change.commit.id)


def _check_purges(git: Git, cache: Cache, head: str) -> Iterator[Damage]:
    """Finds redacted files that some commit's history had been rid of, and that are back."""
    held = held_blobs(cache, dropped_ids(cache))
    history = git_history.history(git, None, head) if held else []
    for file_id, blob in held.items():
        records = {entry.path for entry in histories(cache, "file", [file_id])[file_id]}
        adding = [change for change in history if change.new == blob]
        for redaction in {change.commit.id for change in history if change.new and change.path in records}:
            if not any(git.is_ancestor(change.commit.id, redaction) for change in adding):
                yield Damage(file_id[:SHORT_ID], _CAME_BACK, commit=adding[0].commit.id)


def _roles_at(git: Git, revisions: list[str]) -> dict[str, dict[str, str]]:
    request = "".join(f"{revision}:{layout.CONFIG}\n" for revision in revisions).encode()
    answers = git.text("cat-file", "--batch-check", "--buffer", stdin=request).splitlines() if request else []
    blobs = {
        revision: line.split()[0]
        for revision, line in zip(revisions, answers, strict=True)
        if " blob " in line
    }
    distinct = sorted(set(blobs.values()))
    parsed = {
        blob: dict(re.findall(r"^  '?([a-z0-9_-]+)'?: (\w+)", data.decode(errors="replace"), re.MULTILINE))
        for blob, data in zip(distinct, git.read_blobs(distinct), strict=True)
    }
    return {revision: parsed[blob] for revision, blob in blobs.items()}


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
    return _check_proposed(store, _staged_commit(store), staged=True)


def check_push(store: Store, updates: str) -> list[Damage]:
    """What is wrong with a push.

    `updates` is a pre-receive hook's input: the old commit, the new one and the ref, on each line.
    """
    found = []
    for old, new, ref in (line.split(" ", 2) for line in updates.splitlines() if line.strip()):
        if ref != MAIN and not ref.startswith(f"refs/heads/{BRANCHES}"):
            found.append(Damage(ref, f"a store has only the branches main and {BRANCHES}*"))
        elif new.strip("0"):  # Rewriting is for git's own setting, which `protect` sets.
            found += _check_proposed(store, new)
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
        problems += [
            *_check_roles(git, history),
            *missed_by_redaction(cache),
            *_check_purges(git, cache, head),
        ]
        # Damage that has been mended must not fail a store for ever, but must fail the push that brought it.
        for damage in _check_only_added(git, cache, history):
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
