"""Where the files went that one change removed."""

from __future__ import annotations

import os
import re
from itertools import islice
from typing import TYPE_CHECKING

from curator.evidence.view import CannotSee

if TYPE_CHECKING:
    from curator.evidence.repository import Repository

_MOST_PAIRS = 2500
# The share of their words that two files must have in common: with any name, and with the same one.
_ALIKE = 0.7
_NAMESAKE = 0.4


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
    return fates | _reformatted(repository, deleted, added)


def _reformatted(repository: Repository, deleted: dict[str, str], added: dict[str, str]) -> dict[str, str]:
    """Git compares whole lines, so it misses a file that was renamed and reformatted in one change."""
    pairs = _candidates(list(deleted), list(added))
    blobs = {path: deleted.get(path) or added[path] for pair in pairs for path in pair}
    if blobs:
        repository.load(repository.sizes(blobs.values()))
    words = {path: _words(repository, blob) for path, blob in blobs.items()}
    alike = []
    for old, new in pairs:
        share = len(words[old] & words[new]) / (len(words[old] | words[new]) or 1)
        if share >= (_NAMESAKE if _name(old) == _name(new) else _ALIKE):
            alike.append((share, old, new))
    return {old: new for _, old, new in sorted(alike)}  # The most alike comes last, and stays.


def _candidates(deleted: list[str], added: list[str]) -> list[tuple[str, str]]:
    """Files of one name; and, unless the change is too large for that, of one type."""
    pairs: list[tuple[str, str]] = []
    for likeness in (_name, _type) if len(deleted) * len(added) <= _MOST_PAIRS else (_name,):
        groups: dict[str, list[str]] = {}
        for new in added:
            groups.setdefault(likeness(new), []).append(new)
        pairs += islice(((old, new) for old in deleted for new in groups.get(likeness(old), ())), _MOST_PAIRS)
    return pairs


def _name(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def _type(path: str) -> str:
    return os.path.splitext(path)[1]


def _words(repository: Repository, blob: str) -> set[str]:
    try:
        return set(re.findall(r"\w+", repository.document(blob).text))
    except CannotSee:
        return set()
