"""Where each agent keeps its configuration."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from curator.hooks.dispatch import AGENTS


class Agent(NamedTuple):
    """`name` is also the actor that it acts as."""

    name: str
    title: str
    folder: Path
    hooks_file: Path
    servers_file: Path
    servers_key: str
    instructions_files: tuple[Path, ...]  # It reads the first that has text.
    transcripts: str  # A pattern, from its folder.

    @property
    def skill_file(self) -> Path:
        return self.folder / "skills" / "curate" / "SKILL.md"


def locate(name: str) -> Agent:
    if name == "claude":
        moved = os.environ.get("CLAUDE_CONFIG_DIR")
        folder = Path(os.path.abspath(os.path.expanduser(moved or "~/.claude")))
        servers = (folder if moved else Path.home()) / ".claude.json"
        hooks, instructions = folder / "settings.json", (folder / "CLAUDE.md",)
        return Agent(
            name, "Claude Code", folder, hooks, servers, "mcpServers", instructions, "projects/*/*.jsonl"
        )
    # Trust is keyed by path, and Codex resolves the links in CODEX_HOME but not those in its default.
    moved = os.environ.get("CODEX_HOME")
    folder = Path(moved).expanduser().resolve() if moved else Path.home() / ".codex"
    files = (folder / "AGENTS.override.md", folder / "AGENTS.md")
    hooks, servers = folder / "hooks.json", folder / "config.toml"
    return Agent(name, "Codex", folder, hooks, servers, "mcp_servers", files, "sessions/*/*/*/*.jsonl")


def find_agents(names: Iterable[str] = ()) -> list[Agent]:
    """Those named, or else those whose folder exists."""
    named = [locate(name) for name in dict.fromkeys(names)]
    return named or [agent for agent in map(locate, AGENTS) if agent.folder.is_dir()]
