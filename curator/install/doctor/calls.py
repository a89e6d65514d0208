"""Whether an agent really calls the hooks. Both skip a whole settings file, in silence, for one bad value."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from curator.hooks.event import LAST_CALL
from curator.install.agents import Agent
from curator.install.doctor.check import Diagnosis, warning
from curator.install.hooks import our_hooks
from curator.system.location import Store
from curator.user_files.configs import Configs

_SLACK_SECONDS = 60  # A session's first hook may run before its transcript is begun.
_OPENING_BYTES = 64_000


def hooks_are_called(agent: Agent, store: Store) -> Iterator[Diagnosis]:
    if not (store.exists() and our_hooks(Configs()[agent.hooks_file])):
        return
    newest = max(agent.folder.glob(agent.transcripts), key=_changed_at, default=None)
    began = _began_at(newest) if newest else 0
    # Codex keeps its trust in the hooks with its servers. Claude Code rewrites that file in every session.
    settings = [agent.hooks_file, *([agent.servers_file] if agent.name == "codex" else [])]
    called = _changed_at(Path(store.machine.path(LAST_CALL.format(agent.name))))
    if began > max(*map(_changed_at, settings), called + _SLACK_SECONDS):
        yield warning(
            "calls",
            f"The last session of {agent.title} called none of the hooks.",
            f"Look for a value in {agent.hooks_file} that {agent.title} does not accept, for which it "
            "ignores the whole file, and for a project's or an administrator's setting against hooks.",
        )


def _changed_at(path: Path) -> float:
    with suppress(OSError):
        return path.stat().st_mtime
    return 0


def _began_at(transcript: Path) -> float:
    with suppress(OSError, ValueError), transcript.open("rb") as file:
        if first := re.search(rb'"timestamp": ?"([^"]+)"', file.read(_OPENING_BYTES)):
            return datetime.fromisoformat(first[1].decode()).timestamp()
    return 0
