"""Takes in the remote's commit by set union. No text is merged, and no merge base is needed."""

from collections import Counter

from curator.cache.catch_up import absorb, move_tree
from curator.errors import Refused
from curator.model import layout
from curator.store.damage import explain
from curator.store.transaction import Transaction
from curator.system import git_history
from curator.system.git_history import FileChange, is_regular


def merge(transaction: Transaction, theirs: str) -> Counter[str]:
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
    new = absorb(git, indexer, history, "The remote")
    diverged = ours is not None and base != ours
    transaction.parents = [theirs, ours] if ours and diverged else [theirs]
    if diverged:
        _keep_our_companions(transaction, difference, base)
    files = transaction.changed_files()
    if diverged:
        # Their tree rightly lacks our own work. Only what was touched there by hand can be damage.
        by_hand = {change.path for change in history if not change.commit.by_curate}
        files = [file for file in files if file.path in by_hand and layout.role_of(file.path) != "companion"]
    damage = explain(git, transaction.cache, files, theirs)
    transaction.notes += [each.mended for each in damage]
    transaction.commit(
        "Merge the remote's memory" if diverged else "Repair the store", [str(d) for d in damage]
    )
    return Counter(new.values())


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
