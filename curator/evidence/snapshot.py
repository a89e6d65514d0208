"""A project's files and history at one commit."""

from __future__ import annotations

import os
import re
from bisect import bisect_left
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from curator.evidence.kinds import inside
from curator.evidence.outcome import BROKEN, HOLDS, UNSEEN
from curator.evidence.renames import removals
from curator.evidence.view import OUT_OF_SIGHT, CannotSee, Document, View

if TYPE_CHECKING:
    from curator.evidence.repository import Repository

_LINK = "120000"
_MOST_LINKS = 8
_MOST_NAMED_PATHS = 50


class Entry(NamedTuple):
    mode: str
    blob: str
    size: int | None  # None for a folder or a submodule.


class Snapshot(View):
    def __init__(self, repository: Repository, commit: str) -> None:
        self.repository = repository
        self.commit = commit
        self._entries: dict[str, Entry | None] = {}
        self._listed_all = False
        self._fates: dict[str, str | None] = {}

    def prefetch(self, paths: Iterable[str]) -> None:
        """Read these files, under the names that they have here, with few processes."""
        wanted = list(filter(None, paths))
        with suppress(CannotSee):
            self._list(wanted)
        entries = []
        for path in wanted:
            with suppress(CannotSee):
                entries.append(self._entry(self.names(path)[-1]))
        self._load(entries)

    def has(self, path: str) -> bool:
        return self._followed(path) is not None

    def read(self, path: str) -> Document:
        entry = self._followed(path)
        if entry is None or entry.size is None:
            raise CannotSee(OUT_OF_SIGHT)
        self._load([entry])
        return self.repository.document(entry.blob)

    def fate(self, path: str) -> str | None:
        if path not in self._fates:
            removal = self.repository.tell("rev-list", "-1", self.commit, "--", path)
            if removal:
                # One commit often moves many cited files; each of the others then needs no search.
                self._fates = removals(self.repository, "diff-tree", f"{removal}^", removal) | self._fates
            self._fates.setdefault(path, "" if removal else None)
        return self._fates[path]

    def judge_commit(self, commit: str) -> tuple[str, str]:
        position = bisect_left(self._ancestors, commit)
        found = [each for each in self._ancestors[position : position + 2] if each.startswith(commit)]
        if len(found) != 1:
            return UNSEEN, "the id is ambiguous" if found else "the commit is not in this branch's history"
        return (BROKEN, "the commit was reverted") if found[0] in self._reverted else (HOLDS, "")

    @cached_property
    def _ancestors(self) -> list[str]:
        return sorted(self.repository.tell("rev-list", self.commit, "--").split())

    @cached_property
    def _reverted(self) -> set[str]:
        options = ("-z", "--topo-order", "--format=%H %b", "--grep=This reverts commit")
        reverted: set[str] = set()
        for message in self.repository.tell("log", *options, self.commit, "--").split("\0"):
            if message.partition(" ")[0] not in reverted:  # Newest first, so a revert may itself be undone.
                reverted.update(re.findall("This reverts commit ([0-9a-f]{40,64})", message))
        return reverted

    def _list(self, paths: list[str]) -> None:
        new = [] if self._listed_all else [path for path in paths if path not in self._entries]
        if not new:
            return
        everything = len(new) + len(self._entries) > _MOST_NAMED_PATHS
        selection = ("-r", self.commit) if everything else (self.commit, "--", *new)
        listing = self.repository.tell("ls-tree", "-z", "-l", "-t", *selection)
        self._listed_all = everything
        self._entries.update(dict.fromkeys(new))
        for line in filter(None, listing.split("\0")):
            details, _, path = line.partition("\t")
            mode, _, blob, size = details.split()
            self._entries[path] = Entry(mode, blob, int(size) if size.isdigit() else None)

    def _entry(self, path: str) -> Entry | None:
        if path not in self._entries:
            self._list([path])
        return self._entries.get(path)

    def _followed(self, path: str) -> Entry | None:
        for _ in range(_MOST_LINKS):
            entry = self._entry(path)
            if entry is None or entry.mode != _LINK:
                return entry
            self._load([entry])
            path = inside(os.path.join(os.path.dirname(path), self.repository.document(entry.blob).text))
            if not path or self._entry(path) is None:
                break
        raise CannotSee(OUT_OF_SIGHT)

    def _load(self, entries: Iterable[Entry | None]) -> None:
        self.repository.load(
            {entry.blob: entry.size for entry in entries if entry and entry.size is not None}
        )
