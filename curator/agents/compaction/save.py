"""PreCompact: has the map written while the agent compacts."""

from __future__ import annotations

import os

from curator.agents.handover import hand_over

TYPE_CHECKING = False
if TYPE_CHECKING:
    from curator.agents.event import Event

LOCK = "maps"


def handle(event: Event) -> None:
    # A subagent's "user" is its parent, and it gets no SessionStart.
    is_users = event.session and not event.probe and not event.text("agent_id")
    if is_users and os.path.isfile(event.text("transcript_path")):
        hand_over(event, "compaction.mapping", LOCK)
