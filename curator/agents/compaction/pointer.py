"""SessionStart after a compaction: says where the map is."""

from __future__ import annotations

import os

from curator.agents.compaction.save import LOCK
from curator.agents.event import Reply
from curator.agents.handover import wait_for
from curator.agents.session import file_name
from curator.recall.lines import as_data, memory_block

TYPE_CHECKING = False
if TYPE_CHECKING:
    from curator.agents.event import Event

FOLDER = "maps"
_POINTER = (
    "The conversation was compacted. What the user said before that is listed, with line numbers in the "
    "transcript, in {} . Read it before you ask the user to repeat something, or when the exact words matter."
)


def handle(event: Event) -> Reply | None:
    wait_for(event, LOCK)
    path = map_path(event)
    return Reply(context=memory_block([as_data(_POINTER.format(path))])) if os.path.isfile(path) else None


def map_path(event: Event) -> str:
    return event.store.local(FOLDER, f"{file_name(event)}.md")
