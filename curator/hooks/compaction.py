"""Has a map of what the user said written before compaction, and says where it is afterwards."""

from __future__ import annotations

import os

from curator.hooks.context import file_name
from curator.hooks.event import Reply
from curator.hooks.handover import hand_over, wait_for
from curator.model.agent_lines import as_data, memory_block

TYPE_CHECKING = False
if TYPE_CHECKING:
    from curator.hooks.event import Event

LOCK = "maps"


def before_compaction(event: Event) -> None:
    # A subagent's "user" is its parent, and it gets no SessionStart.
    is_users = event.session and not event.probe and not event.text("agent_id")
    if is_users and os.path.isfile(event.text("transcript_path")):
        hand_over(event, "compaction_map", LOCK)


FOLDER = "maps"
_POINTER = (
    "The conversation was compacted. What the user said before that is listed, with line numbers in the "
    "transcript, in {} . Read it before you ask the user to repeat something, or when the exact words matter."
)


def after_compaction(event: Event) -> Reply | None:
    wait_for(event, LOCK)
    path = map_path(event)
    return Reply(context=memory_block([as_data(_POINTER.format(path))])) if os.path.isfile(path) else None


def map_path(event: Event) -> str:
    return event.store.machine.path(FOLDER, f"{file_name(event)}.md")
