"""What git knows of one checkout of a project. Each question is asked once."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from curator.evidence.renames import removals
from curator.evidence.snapshot import Snapshot
from curator.evidence.view import LARGEST_FILE, TOO_LARGE, CannotSee, Document
from curator.machine.git import Git, GitFailed

_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
_MOST_BRANCHES = 50


class Repository:
    """Any question may raise CannotSee."""

    def __init__(self, root: str, timeout: float | None = None) -> None:
        self._git = Git(root)
        self._timeout = timeout
        self._answers: dict[tuple[str, ...], str | None] = {}
        self._snapshots: dict[str, Snapshot] = {}
        self._documents: dict[str, Document | str] = {}

    def ask(self, *arguments: str) -> str | None:
        """The output of a command whose failure just means "no"."""
        if arguments not in self._answers:
            try:
                # A partial clone would otherwise fetch what it lacks.
                answer = self._git.text("-c", "protocol.allow=never", *arguments, timeout=self._timeout)
            except GitFailed:
                answer = None
            self._answers[arguments] = answer
        return self._answers[arguments]

    def tell(self, *arguments: str) -> str:
        answer = self.ask(*arguments)
        if answer is None:
            raise CannotSee(f"git {arguments[0]} failed in the project's checkout")
        return answer

    def at(self, commit: str) -> Snapshot:
        if commit not in self._snapshots:
            self._snapshots[commit] = Snapshot(self, commit)
        return self._snapshots[commit]

    @cached_property
    def head(self) -> str:
        return self.ask("rev-parse", "--verify", "--quiet", "HEAD") or ""

    @cached_property
    def tracked(self) -> dict[str, str]:
        """Each file and folder in the index. A file's tag is S if a sparse checkout may leave it out."""
        found: dict[str, str] = {}
        for entry in filter(None, self.tell("ls-files", "-z", "-t").split("\0")):
            path = entry[2:]
            while path and found.get(path, "S") == "S":
                found[path] = entry[0]
                path = os.path.dirname(path)
        return found

    @cached_property
    def staged_removals(self) -> dict[str, str]:
        return removals(self, "diff-index", "--cached", self.head)

    @cached_property
    def default_tip(self) -> str:
        """The default branch's commit: the local one if it contains the remote's. Empty if unknown."""
        listing = self.ask(
            "for-each-ref", "--format=%(refname) %(objectname) %(symref)", "refs/heads", "refs/remotes"
        )
        rows = [line.split(" ") for line in (listing or "").split("\n") if line]
        tips = {name: commit for name, commit, _ in rows}
        remotes = [name.split("/")[2] for name in tips if name.startswith("refs/remotes/")]
        remote = f"refs/remotes/{'origin' if 'origin' in remotes or not remotes else remotes[0]}/"
        names = [target.removeprefix(remote) for name, _, target in rows if name == remote + "HEAD"]
        for name in (*names, *_USUAL_DEFAULTS):
            local, shared = tips.get(f"refs/heads/{name}", ""), tips.get(remote + name, "")
            if local and shared and local != shared:
                return local if self.fork_point(local, shared) == shared else shared
            if local or shared:
                return local or shared
        return rows[0][1] if len(rows) == 1 and not remotes else ""

    def is_clean_at(self, commit: str) -> bool:
        return self.head == commit and self.ask("status", "--porcelain", "--untracked-files=no") == ""

    def is_shallow(self) -> bool:
        return self.ask("rev-parse", "--is-shallow-repository") == "true"

    def time_of(self, commit: str) -> int | None:
        """None if this checkout lacks the commit."""
        if not re.fullmatch("[0-9a-f]{7,64}", commit):
            return None
        answer = self.ask("rev-list", "-1", "--timestamp", commit, "--")
        return int(answer.split()[0]) if answer else None

    def fork_point(self, one: str, other: str) -> str:
        return one if one == other else self.ask("merge-base", one, other) or ""

    def unmerged_tips(self) -> list[str]:
        """The latest branches, and the stash, that the default branch does not contain."""
        unmerged = [f"--no-merged={self.default_tip}"] if self.default_tip else []
        options = ("--format=%(objectname)", "--sort=-committerdate", f"--count={_MOST_BRANCHES}", *unmerged)
        return self.tell("for-each-ref", *options, "refs/heads", "refs/remotes", "refs/stash").split()

    def load(self, sizes: dict[str, int]) -> None:
        """Read these blobs with one process."""
        new = [blob for blob in sizes if blob not in self._documents]
        self._documents.update((blob, TOO_LARGE) for blob in new if sizes[blob] > LARGEST_FILE)
        wanted = [blob for blob in new if sizes[blob] <= LARGEST_FILE]
        with suppress(GitFailed):
            for blob, data in zip(wanted, self._git.read_blobs(wanted), strict=True):
                try:
                    self._documents[blob] = Document(data)
                except CannotSee as why:
                    self._documents[blob] = str(why)

    def sizes(self, blobs: Iterable[str]) -> dict[str, int]:
        try:
            return self._git.sizes(blobs)
        except GitFailed:
            return {}

    def document(self, blob: str) -> Document:
        """A blob that was loaded."""
        document = self._documents.get(blob, "git cannot read the file")
        if isinstance(document, str):
            raise CannotSee(document)
        return document
