"""Clears this machine of a history that was replaced, and of the copies of what was redacted from it."""

import json
import os
import shutil
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from curator.agents import all_adapters
from curator.cache import database
from curator.cache.open import open_cache
from curator.cache.records import purged_ids
from curator.curation.leaked_text import LeakedText
from curator.model.agent_lines import EXPORT_MARK
from curator.system import git_history
from curator.system.files import read_state, read_text, write_atomically
from curator.system.git import Git
from curator.system.location import DRAFTS_LOCK, KEPT_BLOCKS, SETTINGS_FILE, SYNC_STATE, Store
from curator.system.locks import locked
from curator.user_files.backups import state_folder

OLD_HISTORY = "refs/curate/before-adopt"
_HOLD_NO_MEMORY = (SETTINGS_FILE, KEPT_BLOCKS, SYNC_STATE, "roots.json")


def erase_old_history(store: Store, old: str) -> list[str]:
    """Erases what main no longer has of the commit `old`. Returns notes on what it could not clear."""
    notes: list[str] = []
    with locked(store):
        with open_cache(store) as cache:
            leak = LeakedText(store.git, cache) if purged_ids(cache) else None
        if leak:
            notes += _delete_refs(store, old, leak)
            with locked(store.machine, DRAFTS_LOCK):
                notes += _clear_copies(store, leak)
            shutil.rmtree(store.local("embeddings"), ignore_errors=True)
        prune(store.git, store.git_dir)
        database.delete_file(store)  # Its free pages and its index of words outlast any deletion of rows.
    open_cache(store).close()
    return notes


def prune(git: Git, git_dir: str) -> None:
    """Has git delete all that no ref leads to."""
    for name in ("ORIG_HEAD", "FETCH_HEAD", "COMMIT_EDITMSG"):
        Path(git_dir, name).unlink(missing_ok=True)
    git.run("reflog", "expire", "--expire=now", "--all")
    git.run("-c", "gc.packRefs=false", "gc", "--quiet", "--force", "--prune=now")


def _delete_refs(store: Store, old: str, leak: LeakedText) -> Iterator[str]:
    """Deletes the stash, and the branches and tags of the old history. Their own files go to quarantine."""
    git, quarantine = store.git, store.local("quarantine")
    for name, tip in git.refs().items():
        is_kept = (f"refs/{name}", tip) == (OLD_HISTORY, old)  # As the user has just been told.
        if not is_kept and (name == "stash" or leak.taints(tip, store.head())):
            tips = git.text("rev-list", "--walk-reflogs", "refs/stash").split() if name == "stash" else [tip]
            own = [] if name.startswith("remotes/") else git_history.history(git, old, *tips)
            blobs = {each.new: each.path for each in own if each.new and git_history.is_regular(each.new)}
            for (blob, path), data in zip(blobs.items(), git.read_blobs(blobs), strict=True):
                write_atomically(os.path.join(quarantine, f"{blob[:12]}-{os.path.basename(path)}"), data)
            git.run("update-ref", "--no-deref", "-d", f"refs/{name}")
            if blobs:
                yield f"refs/{leak.hidden_in(name)} is deleted. Its own files are in {quarantine}."


def _clear_copies(store: Store, leak: LeakedText) -> Iterator[str]:
    for path in _files_in(store.local(), store.machine.path()):
        if path.name not in _HOLD_NO_MEMORY and not path.name.startswith("cache-"):
            _clear(path, leak)
    backups = state_folder() / "backups"
    for path in _files_in(backups, *(each for agent in all_adapters() for each in agent.erased_folders())):
        text = read_text(str(path))
        if text.startswith(EXPORT_MARK) or (path.is_relative_to(backups) and path.suffix == ".md"):
            _clear(path, leak)
        elif leak.is_in(text):
            yield f"{path} seems to hold the text. It is not curate's, so clear it yourself."
    for origin in {getattr(file.content, "origin", "") for file in leak.files} - {""}:
        yield f"It was imported from {origin}. Remove it there, or `import` brings it back."


def _files_in(*tops: str | Path) -> Iterator[Path]:
    for parent, folders, names in chain.from_iterable(map(os.walk, tops)):
        folders[:] = {*folders} - {"teams", "embeddings", ".git"}
        paths = (Path(parent, name) for name in names)
        yield from (path for path in paths if path.is_file() and not path.is_symlink())


def _clear(path: Path, leak: LeakedText) -> None:
    """Drops the entries of a state file or a log that hold the text, and hides it in any other file."""
    text = read_text(str(path))
    if path.suffix == ".json" and (state := read_state(str(path))):
        kept = {key: value for key, value in state.items() if not leak.is_in([key, value])}
        cleared = text if kept == state else json.dumps(kept)
    elif path.suffix == ".jsonl":  # Its lines are ASCII, with escapes for all else.
        lines = os.fsencode(text).split(b"\n")
        cleared = "\n".join(
            os.fsdecode(n) for n in lines if not leak.is_in(n.decode("unicode_escape", "replace"))
        )
    else:
        cleared = leak.hidden_in(text)
    if cleared != text:
        write_atomically(str(path), os.fsencode(cleared))
    if "quarantine" in path.parts and leak.is_in(path.name):
        path.rename(path.with_name(f"{os.urandom(3).hex()}-{leak.hidden_in(path.name)}"))
