"""Codex."""

from __future__ import annotations

import os

from curator.agents.adapter import Adapter

_MEMORIES = ("memories", "memories_v2")


class Codex(Adapter):
    name = "codex"
    title = "Codex"
    default_role = "curator"
    session_variable = "CODEX_SESSION_ID"

    def home(self) -> str:
        return os.path.expanduser(os.environ.get("CODEX_HOME") or "~/.codex")

    def memory_folders(self, home: str = "") -> list[str]:
        return list(filter(os.path.isdir, (os.path.join(home or self.home(), name) for name in _MEMORIES)))

    def erased_folders(self) -> list[str]:
        homes = dict.fromkeys([self.home(), os.path.expanduser("~/.codex")])
        return [os.path.join(home, name) for home in homes for name in _MEMORIES]


ADAPTER = Codex()
