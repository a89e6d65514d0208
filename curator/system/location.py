"""Where a store is, and what this machine keeps beside it."""

from __future__ import annotations

import os

from curator.errors import Unavailable
from curator.system.git_files import read_ref
from curator.system.settings import read_settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from curator.system.git import Git

MAIN = "refs/heads/main"
DEFAULT_STORE = "~/.agents/shared-memory"
# Files that several layers know.
SETTINGS_FILE = "settings.json"
KEPT_BLOCKS = "blocks.json"
DRAFTS_FILE = "drafts.json"
DRAFTS_LOCK = "drafts"

# What older versions kept beside the cache, by name up to the first dot. A lock stays held as it moves.
_KEPT_WITH_THE_CACHE = """asked auto background blocks drafts exec gates hook-failures maps questions rechecks
reminders roots rotation settings shown unsent"""
_LAST_CALLS = "called-by-"


class Machine:
    """What belongs to this machine rather than to a store: settings, known checkouts, sessions, drafts, logs.

    It lies in the personal store's `.git`, where any environment finds it and nothing commits it, and apart
    from the cache, which people delete.
    """

    def __init__(self, store_path: str, git_dir: str, host: str = "") -> None:
        self._store_path = store_path
        self._host = host
        self._folder = os.path.join(git_dir, "curate-machine")
        self._earlier_folder = os.path.join(git_dir, "curate")
        self._left_behind: set[str] | None = None

    def __str__(self) -> str:
        return self._store_path

    def path(self, *parts: str) -> str:
        """A path in the machine's folder. What cannot be moved there yet is used where it lies."""
        if self._left_behind is None:
            self._left_behind = self._move_in()
        is_left = bool(parts and self._left_behind and parts[0] in self._left_behind)
        if is_left and os.path.lexists(os.path.join(self._earlier_folder, parts[0])):
            return os.path.join(self._earlier_folder, *parts)
        return os.path.join(self._folder, *parts)

    def make_folder(self) -> None:
        os.makedirs(self._folder, mode=0o700, exist_ok=True)

    def lock_file(self, name: str) -> str:
        return self.path(f"{name}.lock")

    @property
    def remotes_folder(self) -> str:
        """Where git's answers about remotes are kept; empty while there is no store."""
        return self.path("remotes") if os.path.isdir(self.path()) else ""

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting. They are read on each use, so that a running server sees changes."""
        # The second place is for a file that another process moves just as we open it.
        return read_settings(self.path(SETTINGS_FILE), os.path.join(self._folder, SETTINGS_FILE))

    @property
    def host(self) -> str:
        name = self._host or os.environ.get("CURATE_HOST") or self.settings["host"] or os.uname().nodename
        return "-".join(name.split())

    def _move_in(self) -> set[str] | None:
        """Move here what older versions left, and return what would not move. None if there is no store yet.

        Each file or folder moves by one rename. So after a kill the next process moves the rest, and of two
        processes the slower finds it done.
        """
        try:
            names = os.listdir(self._earlier_folder)
        except (FileNotFoundError, NotADirectoryError):
            return None
        ours = {name for name in names if _is_the_machines(name)}
        try:
            self.make_folder()
        except OSError:
            return ours
        return {name for name in ours if not self._move(name)}

    def _move(self, name: str) -> bool:
        """Whether it is here now. A file that is here already is the one in use, and is never replaced."""
        target = os.path.join(self._folder, name)
        try:
            if not os.path.lexists(target):
                os.rename(os.path.join(self._earlier_folder, name), target)
        except OSError:
            return os.path.lexists(target)
        return True


def _is_the_machines(name: str) -> bool:
    return name.partition(".")[0] in _KEPT_WITH_THE_CACHE.split() or name.startswith(_LAST_CALLS)


class Store:
    """A store's address. Making one touches nothing, so it may name a store that does not exist yet."""

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        host: str = "",
        hook_git_dir: str = "",
        machine: Machine | None = None,
    ) -> None:
        """Without `machine` it is the personal store, which holds the machine's state.

        `hook_git_dir` is for git hooks, which must keep the environment that git gave them.
        """
        chosen = path or os.environ.get("CURATE_STORE") or DEFAULT_STORE
        self.path = os.path.abspath(os.path.expanduser(chosen))
        self.git_dir = hook_git_dir or os.path.join(self.path, ".git")
        self._in_git_hook = bool(hook_git_dir)
        self.machine = machine or Machine(self.path, self.git_dir, host)

    def __str__(self) -> str:
        return self.path

    def lock_file(self, name: str) -> str:
        return self.local(f"{name}.lock")

    def local(self, *parts: str) -> str:
        """A path for this store's cache, lease, locks, sync state or quarantine. Nothing commits it."""
        return os.path.join(self.git_dir, "curate", *parts)

    @property
    def settings(self) -> dict[str, Any]:
        return self.machine.settings

    @property
    def host(self) -> str:
        return self.machine.host

    @property
    def remote(self) -> str | None:
        """The address of `origin`, without credentials."""
        from curator.system.remotes import main_remote

        if not os.path.isdir(self.git_dir):
            return None
        remote = main_remote(self.git_dir, self.path, self.machine.remotes_folder)
        return remote.address if remote.name == "origin" else None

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
