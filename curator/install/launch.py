"""The command lines that agents are given to start curate, and how to know them again."""

from __future__ import annotations

import os
import shlex
import sys
from typing import NamedTuple

from curator.system.location import Store

_AS_MODULE = ["-P", "-m", "curator"]  # -P keeps a project's own `curator` folder from being run.


class Launch(NamedTuple):
    program: list[str]
    options: dict[str, str]

    def uses(self, store: Store) -> bool:
        return os.path.realpath(Store(self.options.get("--store")).path) == os.path.realpath(store.path)


def program() -> list[str]:
    """By absolute path: an agent started from a desktop does not have the PATH of the user's shell."""
    script = os.path.join(os.path.dirname(sys.executable), "curate")
    return [script] if os.access(script, os.X_OK) else [sys.executable, *_AS_MODULE]


def how_to_choose(store: Store) -> str:
    return f"Put `export CURATE_STORE={shlex.quote(store.path)}` in your shell's profile."


def pinned_host() -> str:
    """Only a name from the environment is pinned. The setting and the host name are read on each run."""
    return os.environ.get("CURATE_HOST", "")


def hook_command(agent: str, store: Store) -> str:
    host = ["--host", pinned_host()] if pinned_host() else []
    return shlex.join([*program(), "hook", "--agent", agent, "--store", store.path, *host])


def server_command(actor: str, store: Store) -> list[str]:
    return [*program(), "mcp", "--as", actor, "--store", store.path]


def read_hook_command(command: object) -> Launch | None:
    """None unless it is a plain `curate hook`. A command that the user has wrapped or piped is theirs."""
    try:
        words = shlex.split(command) if isinstance(command, str) else []
    except ValueError:
        return None
    return _read(words, "hook", {"--agent", "--store", "--host"})


def read_server_command(entry: object) -> Launch | None:
    if not isinstance(entry, dict) or not isinstance(entry.get("args"), list):
        return None
    return _read([str(word) for word in (entry.get("command"), *entry["args"])], "mcp", {"--as", "--store"})


def _read(words: list[str], command: str, known: set[str]) -> Launch | None:
    if words[1:4] == _AS_MODULE:
        length = 4
    elif words and os.path.basename(words[0]) == "curate":
        length = 1
    else:
        return None
    rest = words[length + 1 :]
    if words[length : length + 1] != [command] or len(rest) % 2 or not known.issuperset(rest[::2]):
        return None
    return Launch(words[:length], dict(zip(rest[::2], rest[1::2], strict=True)))
