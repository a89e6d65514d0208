"""Claude Code."""

from __future__ import annotations

import os

from curator.agents.adapter import Adapter


class Claude(Adapter):
    name = "claude"
    title = "Claude Code"
    session_variable = "CLAUDE_CODE_SESSION_ID"

    def home(self) -> str:
        return os.path.abspath(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"))

    def memory_folders(self, home: str = "") -> list[str]:
        from pathlib import Path

        return [str(folder) for folder in sorted(Path(home or self.home()).glob("projects/*/memory/"))]


ADAPTER = Claude()
