"""Rebuilds our work on the remote's tip and erases our old history: to adopt, withdraw or purge."""

from curator.cache import database
from curator.cache.admission import AddedFile, read_added
from curator.cache.catch_up import add_file, catch_up, follow_trailers
from curator.cache.queries import Cache
from curator.cache.records import dropped_ids, purged_ids, record_ids
from curator.cache.submissions import submission_ids, trailers_of
from curator.curation.steps.decision import Decision
from curator.curation.steps.redact import redact_again, redaction_state
from curator.model import layout
from curator.model.record import Record
from curator.model.roles import OWNER
from curator.model.text import counted
from curator.store import tracking
from curator.store.exchange import Exchange
from curator.store.merge import require_still_purged
from curator.store.screening import kept_from_team, secrets_in_file
from curator.store.transaction import Transaction, write
from curator.submit.dropped_files import shown_name
from curator.system import git_history
from curator.system.files import write_atomically
from curator.system.git_history import FileChange, is_regular
from curator.upkeep.erase import OLD_HISTORY, erase_old_history


def rebuild(talk: Exchange, *, withdraw: bool = False) -> None:
    """Makes our work one commit on `talk.theirs`, without what is redacted or may not be pushed."""
    store, old = talk.store, talk.store.head()
    talk.notes += write(store, lambda transaction: _rebuild(transaction, talk, withdraw))
    tracking.note_synced(store, talk.theirs, {} if withdraw else None)
    talk.notes += erase_old_history(store, old)


def _rebuild(transaction: Transaction, talk: Exchange, withdraw: bool) -> list[str]:
    store, git, cache, theirs = transaction.store, transaction.store.git, transaction.cache, talk.theirs
    ours, had, purged, trailers = store.head(), _file_ids(cache), purged_ids(cache), trailers_of(cache)
    # A rewrite that is no purge was meant to remove what had been pushed.
    seen = tracking.last_sync(store).get("commit")
    pushed = seen if seen and git.sizes([seen]) else theirs
    unpushed = git_history.history(git, pushed, ours)
    private = {file.id for file, _ in kept_from_team(store, cache, talk.by_hand(unpushed))}
    database.clear(cache)
    transaction.indexer = indexer = catch_up(git, cache, theirs)
    transaction.parents, notes = [theirs] if theirs else [], []
    require_still_purged(cache, set() if withdraw else purged)
    state, told = redaction_state(cache), set(trailers_of(cache))
    if pushed and theirs and purged_ids(cache) and not git.are_related(pushed, theirs):
        files = git_history.history(git, None, ours)
    else:
        known = {change.new for change in git_history.difference(git, None, pushed)} if pushed else set()
        files = [change for change in unpushed if change.new not in known]  # Or it was only moved.
    had_there = _file_ids(cache) | dropped_ids(cache)
    private -= had_there
    for file in read_added(git, files):
        if not file.data or file.id in had_there:
            continue
        if why := _why_left_out(file, cache, private, withdraw):
            write_atomically(path := store.local("quarantine", f"{file.id}.md"), file.data)
            notes.append(f"{shown_name(file.change.path)} {why}. It is now {path}.")
            had_there.add(file.id)
        else:
            add_file(indexer, file)
    if not withdraw:
        _keep_companions(transaction, [each for each in unpushed if not (theirs and each.commit.is_root)])
    follow_trailers(indexer, [f"{key}: {value}" for key, value in trailers])
    indexer.settle()
    redact_again(decision := Decision(transaction, OWNER), *state)
    notes += ["What this machine had written with the redacted text is redacted too."] * len(decision.written)
    if lost := had - had_there - _file_ids(cache) - dropped_ids(cache):
        git.run("update-ref", OLD_HISTORY, ours)
        notes.append(
            f"The remote lacks {counted(len(lost), 'file')} that had been pushed, so the old history is "
            f"kept here as {OLD_HISTORY}. To erase it, run "
            f"`git -C {store.path} update-ref -d {OLD_HISTORY}`, then adopt again."
        )
    untold = [each for each in trailers_of(cache) if each not in told]
    transaction.commit("Keep this machine's work on the remote's history", [], untold, always=bool(untold))
    return notes + transaction.notes


def _why_left_out(file: AddedFile, cache: Cache, private: set[str], withdraw: bool) -> str:
    if not file.content or secrets_in_file(file.change.path, file.data, cache.allowed):
        return "is not valid or holds a secret"
    subjects = {change.name for change in file.content.changes} if isinstance(file.content, Record) else set()
    if private & {file.id, *subjects}:
        private |= subjects  # What was decided about it quotes it.
        return "is not for the team"
    return "is withdrawn" if withdraw and subjects else ""


def _keep_companions(transaction: Transaction, changes: list[FileChange]) -> None:
    """Keeps our last version of each file, such as README.md, that is not memory."""
    last = {change.path: change.new for change in changes if layout.role_of(change.path) == "companion"}
    for path, blob in last.items():
        data = next(transaction.store.git.read_blobs([blob])) if blob and is_regular(blob) else None
        if data is not None and not secrets_in_file(path, data, transaction.cache.allowed):
            transaction.indexer.tree.want(path, blob)


def _file_ids(cache: Cache) -> set[str]:
    return record_ids(cache) | submission_ids(cache)
