"""Where the files went that one change removed."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from curator.evidence.view import CannotSee

if TYPE_CHECKING:
    from curator.evidence.repository import Repository

_MOST_PAIRS = 2500


def removals(repository: Repository, command: str, *arguments: str) -> dict[str, str]:
    """Each path that a git diff command shows as removed, and its new name or ""."""
    fields = iter(repository.tell(command, "-r", "-z", "-M", "-l5000", *arguments, "--").split("\0")[:-1])
    fates: dict[str, str] = {}
    deleted: dict[str, str] = {}
    added: dict[str, str] = {}
    for header in fields:
        *_, old_blob, new_blob, status = header.split()
        path = next(fields)
        if status.startswith("R"):
            fates[path] = next(fields)
        elif status == "D":
            fates[path], deleted[path] = "", old_blob
        elif status == "A":
            added[path] = new_blob
    if 0 < len(deleted) * len(added) <= _MOST_PAIRS:
        fates.update(_reformatted(repository, deleted, added))
    return fates


def _reformatted(repository: Repository, deleted: dict[str, str], added: dict[str, str]) -> dict[str, str]:
    """Git compares whole lines, so it misses a file that was renamed and re-indented in one change."""
    repository.load(repository.sizes([*deleted.values(), *added.values()]))
    words = {path: _words(repository, blob) for path, blob in (deleted | added).items()}
    found = {}
    for old in deleted:
        alike = [
            (len(words[old] & words[new]) / (len(words[old] | words[new]) or 1), new)
            for new in added
            if os.path.splitext(new)[1] == os.path.splitext(old)[1]
        ]
        share, new = max(alike, default=(0, ""))
        if share >= 0.7:
            found[old] = new
    return found


def _words(repository: Repository, blob: str) -> set[str]:
    try:
        return set(repository.document(blob).text.split())
    except CannotSee:
        return set()
