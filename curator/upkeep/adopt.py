"""Takes a rewritten remote's history in place of ours, keeping only the work that was never pushed."""

import os
from contextlib import suppress

from curator.cache import database
from curator.cache.admission import AddedFile, read_added
from curator.cache.catch_up import add_file, catch_up, follow_trailers
from curator.cache.queries import Cache
from curator.cache.records import is_dropped, record_ids
from curator.cache.submissions import submission_ids, trailers_of
from curator.curation.steps.decision import Decision
from curator.curation.steps.redact import drop
from curator.errors import Refused
from curator.model import layout
from curator.model.roles import OWNER
from curator.model.text import counted
from curator.store import tracking
from curator.store.exchange import Exchange
from curator.store.merge import require_store
from curator.store.screening import secrets_in_file
from curator.store.transaction import Transaction, write
from curator.submit.dropped_files import shown_name
from curator.system import git_history
from curator.system.files import write_atomically
from curator.system.git_history import FileChange
from curator.system.location import Store
from curator.system.locks import locked

OLD_HISTORY = "refs/curate/before-adopt"


def adopt_remote(talk: Exchange) -> None:
    store = talk.store
    talk.fetch()
    theirs = talk.theirs
    if not theirs:
        raise Refused("The remote has no history to adopt.", "`curate sync --restore` gives it ours.")
    require_store(git_history.difference(store.git, None, theirs))
    talk.notes += write(store, lambda transaction: _rebuild(transaction, theirs))
    tracking.note_synced(store, theirs)
    _forget_old_history(store)


def _rebuild(transaction: Transaction, theirs: str) -> list[str]:
    store, git, cache, ours = transaction.store, transaction.store.git, transaction.cache, transaction.head
    assert ours
    unpushed, had = _unpushed(store, ours, theirs), _file_ids(cache)
    database.clear(cache)
    transaction.indexer = indexer = catch_up(git, cache, theirs)
    transaction.parents, notes = [theirs], []
    for file in read_added(git, unpushed):
        if file.data and (not file.content or secrets_in_file(file.change.path, file.data, cache.allowed)):
            notes.append(
                f"{shown_name(file.change.path)} is not valid or holds a secret. "
                f"It is now {_quarantine(store, file)}."
            )
            had.discard(file.id)
        else:
            add_file(indexer, file)
    follow_trailers(indexer, unpushed)
    indexer.settle()
    # Unpushed records may quote a claim that has been redacted meanwhile.
    redacted = cache.redacted_claims()
    drop(Decision(transaction, OWNER), redacted, [claim.submission for claim in redacted], [], "")
    if lost := {each for each in had - _file_ids(cache) if not is_dropped(cache, each)}:
        git.run("update-ref", OLD_HISTORY, ours)
        notes.append(
            f"The remote lacks {counted(len(lost), 'file')} that had been pushed, so the old history is "
            f"kept here as {OLD_HISTORY}. To erase it, run "
            f"`git -C {store.path} update-ref -d {OLD_HISTORY}`, then adopt again."
        )
    transaction.commit("Keep unpushed work on the remote's new history", [], trailers_of(cache))
    return notes + transaction.notes


def _unpushed(store: Store, ours: str, theirs: str) -> list[FileChange]:
    seen = tracking.last_sync(store).get("commit")
    pushed = seen if seen and store.git.sizes([seen]) else theirs
    # An unpushed decision may only have moved a submission that the rewrite was meant to remove.
    known = {change.new for change in git_history.difference(store.git, None, pushed)}
    history = git_history.history(store.git, pushed, ours)
    return [each for each in history if each.new not in known and layout.role_of(each.path) != "generated"]


def _file_ids(cache: Cache) -> set[str]:
    return record_ids(cache) | submission_ids(cache)


def _quarantine(store: Store, file: AddedFile) -> str:
    path = store.local("quarantine", f"{file.id}.md")
    write_atomically(path, file.data)
    return path


def _forget_old_history(store: Store) -> None:
    """A secret would live on in unreachable objects, and in the cache's free pages."""
    with locked(store):
        for name in ("ORIG_HEAD", "FETCH_HEAD"):
            with suppress(FileNotFoundError):
                os.unlink(os.path.join(store.git_dir, name))
        store.git.run("reflog", "expire", "--expire=now", "--all")
        store.git.run("repack", "-a", "-d", "-q")
        store.git.run("prune", "--expire=now")
        database.compact(store)
