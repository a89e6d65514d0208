"""Writes the map of a transcript. It is small, masked, and stays on this machine."""

from __future__ import annotations

import fcntl

from curator.agents.compaction.messages import user_messages
from curator.agents.compaction.pointer import FOLDER, map_path
from curator.agents.event import Event
from curator.agents.gates.log import remove_older
from curator.machine.files import write_atomically
from curator.memory.text import counted, one_line, shortened
from validator.secrets import mask

_FIRST, _LAST = 10, 50  # The first messages set the task, and the last ones are the work in hand.
_EXCERPT = 240
_MASKED = 4000  # Well past the excerpt, so that no secret is cut before it is recognised.
_KEEP_DAYS = 30


def work(event: Event, lock: int) -> None:
    fcntl.flock(lock, fcntl.LOCK_EX)
    transcript = event.text("transcript_path")
    if messages := [(number, text[:_MASKED]) for number, text in user_messages(transcript)]:
        remove_older(event.store.local(FOLDER), _KEEP_DAYS)
        write_atomically(map_path(event), _map(transcript, messages).encode(errors="replace"))


def _map(transcript: str, messages: list[tuple[int, str]]) -> str:
    lines = [
        "# What the user said before compaction",
        "",
        f"Transcript: {one_line(transcript)}",
        "These are excerpts, oldest first. For a whole message, print its line: sed -n 'NUMBERp' TRANSCRIPT",
        "",
        *map(_entry, messages[:_FIRST]),
    ]
    if between := messages[_FIRST:-_LAST]:
        lines.append(f"- lines {between[0][0]} to {between[-1][0]}: {counted(len(between), 'more message')}")
    return "\n".join([*lines, *map(_entry, messages[_FIRST + len(between) :]), ""])


def _entry(message: tuple[int, str]) -> str:
    number, text = message
    return f"- line {number}: {shortened(one_line(mask(text)), _EXCERPT)}"
