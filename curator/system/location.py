"""Where a store is, and what this machine keeps beside it."""

from __future__ import annotations

import os

from curator.errors import Unavailable
from curator.system.git_files import read_ref, remote_urls
from curator.system.settings import read_settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from curator.system.git import Git

MAIN = "refs/heads/main"
DEFAULT_STORE = "~/.agents/shared-memory"
# Files of the machine that several layers know.
KEPT_BLOCKS = "blocks.json"
DRAFTS_LOCK = "drafts"


class Machine:
    """What belongs to this machine rather than to a store: settings, known checkouts, sessions, drafts."""

    def __init__(self, store_path: str, folder: str, host: str = "") -> None:
        self._store_path = store_path
        self.folder = folder
        self._host = host

    def __str__(self) -> str:
        return self._store_path

    def lock_file(self, name: str) -> str:
        return self.path(f"{name}.lock")

    def path(self, *parts: str) -> str:
        return os.path.join(self.folder, *parts)

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting. They are read on each use, so that a running server sees changes."""
        return read_settings(self.path("settings.json"))

    @property
    def host(self) -> str:
        name = self._host or os.environ.get("CURATE_HOST") or self.settings["host"] or os.uname().nodename
        return "-".join(name.split())


class Store:
    """A store's address. Making one touches nothing, so it may name a store that does not exist yet."""

    def __init__(
        self, path: str | os.PathLike[str] | None = None, *, host: str = "", hook_git_dir: str = ""
    ) -> None:
        """`hook_git_dir` is for git hooks, which must keep the environment that git gave them."""
        chosen = path or os.environ.get("CURATE_STORE") or DEFAULT_STORE
        self.path = os.path.abspath(os.path.expanduser(chosen))
        self.git_dir = hook_git_dir or os.path.join(self.path, ".git")
        self._in_git_hook = bool(hook_git_dir)
        self.machine = Machine(self.path, self.local(), host)

    def __str__(self) -> str:
        return self.path

    def lock_file(self, name: str) -> str:
        return self.local(f"{name}.lock")

    def local(self, *parts: str) -> str:
        """A path for this machine's own state. It lies inside .git, so it can never be committed."""
        return os.path.join(self.git_dir, "curate", *parts)

    @property
    def settings(self) -> dict[str, Any]:
        return self.machine.settings

    @property
    def host(self) -> str:
        return self.machine.host

    @property
    def remote(self) -> str | None:
        """The remote's address. It may hold credentials: never show it unmasked."""
        return remote_urls(self.git_dir).get("origin")

    @property
    def git(self) -> Git:
        from curator.system.git import Git

        return Git(self.path, keep_environment=self._in_git_hook)

    def ref(self, name: str) -> str | None:
        return read_ref(self.git_dir, name)

    def exists(self) -> bool:
        return self.ref(MAIN) is not None

    def head(self) -> str:
        """The commit that is the truth right now."""
        commit = self.ref(MAIN)
        if commit is None:
            raise Unavailable(
                f"There is no store at {self.path}.",
                "Make one with `curate init`, or join yours with `curate init --remote URL`.",
            )
        return commit
