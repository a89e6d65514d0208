"""Takes in the remote's commit by set union. No text is merged, and no merge base is needed."""

from collections import Counter

from curator.cache import database
from curator.cache.admission import read_added
from curator.cache.catch_up import absorb, catch_up, move_tree
from curator.cache.open import open_cache
from curator.cache.queries import Cache
from curator.cache.records import held_blobs, purged_ids, record_ids, writers
from curator.cache.submissions import submission_ids, trailers_of
from curator.errors import Refused
from curator.model import layout
from curator.model.people import addresses_of
from curator.model.text import counted
from curator.store.damage import explain
from curator.store.transaction import Transaction
from curator.system import git_history
from curator.system.git_history import FileChange, is_regular
from curator.system.location import Store


def merge(transaction: Transaction, theirs: str, *, purging: bool = False) -> Counter[str]:
    """Commit the union. Returns how many of `record` and `submission` came in."""
    git, indexer, ours = transaction.store.git, transaction.indexer, transaction.head
    base = git.ask("merge-base", ours, theirs) if ours else None
    if base == theirs:
        transaction.commit("Repair the store")
        return Counter()
    difference = git_history.difference(git, ours, theirs)
    if base is None:
        require_store(git_history.difference(git, None, theirs))
    move_tree(git, indexer, difference, "The remote")
    history = git_history.history(git, ours, theirs)
    purged = set() if purging else purged_ids(transaction.cache)
    new = absorb(git, indexer, history, "The remote")
    require_still_purged(transaction.cache, purged)
    diverged = ours is not None and base != ours
    transaction.parents = [theirs, ours] if ours and diverged else [theirs]
    if diverged:
        _keep_our_companions(transaction, difference, base)
    files = transaction.changed_files()
    if diverged:
        # Their tree rightly lacks our own work. Only what was touched there by hand can be damage.
        by_hand = {change.path for change in history if not change.commit.by_curate}
        moved = {file.have for file in files} & {file.want for file in files} - {None}
        files = [file for file in files if file.path in by_hand and not moved & {file.have, file.want}]
        files = [file for file in files if layout.role_of(file.path) not in ("companion", "generated")]
    damage = explain(git, transaction.cache, files, theirs)
    transaction.notes += [each.mended for each in damage]
    transaction.commit(
        "Merge the remote's memory" if diverged else "Repair the store", [str(d) for d in damage]
    )
    return Counter(new.values())


def squash(transaction: Transaction, theirs: str) -> None:
    """Makes what we add to their commit one commit on top of it. If that is nothing, main is theirs."""
    git = transaction.store.git
    for change in (ahead := git_history.difference(git, theirs, transaction.store.head())):
        transaction.indexer.tree.have(change.path, change.old)
    transaction.parents = [theirs]
    trailers = trailers_of(transaction.cache, {file.id for file in read_added(git, ahead)})
    transaction.commit(f"Propose the work done on {transaction.store.host}", [], trailers)


def require_still_purged(cache: Cache, purged: set[str]) -> None:
    if held_blobs(cache, purged):
        raise Refused(
            "The remote holds text again that was purged, so nothing was taken from it.",
            "Somebody pushed an old history with git. `curate redact --as owner --purge` removes it again.",
        )


def require_kin(store: Store, theirs: str, *, stale_is_fine: bool, strangers_are_fine: bool) -> None:
    """Refuses an unrelated history if joining it would bring back purged text, or hand ours to others."""
    if not store.exists() or store.git.are_related(store.head(), theirs):
        return
    with open_cache(store) as here, database.open_empty() as there:
        catch_up(store.git, there, theirs)
        if not stale_is_fine and held_blobs(here, purged_ids(there)):
            raise Refused(
                "The remote's history was purged of text that this clone still holds. Nothing was changed.",
                "`curate sync --adopt` takes the remote's history, and keeps all other work.",
            )
        if strangers_are_fine or record_ids(here) & record_ids(there):
            return
        others = writers(there) - {
            *addresses_of(store.machine.person, store.host, [here.aliases, there.aliases])
        }
        claims, submissions = sum(here.claim_counts()), len(submission_ids(here))
        if (claims or submissions) and (others or there.was_started_for_a_team):
            raise Refused(
                f"{store.remote} is written to by {', '.join(sorted(others)) or 'a team'}, who would get "
                f"your {counted(claims, 'claim')} and {counted(submissions, 'submission')}. None was sent.",
                "`curate team join URL` connects it beside your own store, and shares nothing.\n"
                "To upload all the same, run `curate init --remote URL --merge`.",
            )


def require_store(files: list[FileChange]) -> None:
    """Refuses a remote of any other kind, which joining would empty of all that is not memory."""
    roles = {layout.role_of(file.path) for file in files}
    if "record" not in roles and roles - {"companion"}:
        raise Refused(
            "The remote holds something other than a curate store, and was left alone.",
            "Give `curate init --remote` an empty repository, or the one that holds your store.",
        )


def _keep_our_companions(transaction: Transaction, difference: list[FileChange], base: str | None) -> None:
    """Keeps our changes to the files that are not memory.

    A file such as README.md is taken from the remote, unless only this machine changed it.
    """
    git = transaction.store.git
    differing = [change for change in difference if layout.role_of(change.path) == "companion"]
    if not differing:
        return
    theirs_changed = {change.path for change in git_history.difference(git, base, transaction.parents[0])}
    for change in differing:
        if change.path not in theirs_changed:
            transaction.indexer.tree.want(change.path, change.old if is_regular(change.old) else None)
        elif base and any(
            each.path == change.path for each in git_history.difference(git, base, transaction.parents[1])
        ):
            transaction.notes.append(
                f"{change.path} was changed on both sides. Ours is in commit {transaction.parents[1][:10]}."
            )
