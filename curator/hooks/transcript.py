"""Reads an agent's transcript, which may be huge or still being written. The adapter knows its entries."""

import json
import os
import re
from collections.abc import Iterator, Sequence

from curator.agents.adapter import Adapter, TranscriptEntry

_TAIL_BYTES = 1 << 20
_MOST_LINES = 600
_MOST_MESSAGES = 100
_MOST_CHARACTERS = 20_000
_CHUNK = 1 << 16
_HEAD = 1000  # Bytes of a line that tell its kind.
_OUR_BLOCK = "(?s)<curate-memory>.*?</curate-memory>"


def said_this_turn(agent: Adapter, path: str, in_subagent: bool) -> list[str]:
    """What the agent has said since the user last spoke, oldest first. Of a very long turn, only the end."""
    said: list[str] = []
    room = _MOST_CHARACTERS
    for _, line in zip(range(_MOST_LINES), _lines_from_the_end(path), strict=False):
        if _is_tool_output(agent, line) or not _has_any(line, agent.turn_marks):
            continue
        entry = _entry(agent, line, in_subagent)
        if entry.said:
            said.append(entry.said)
            room -= len(entry.said)
        if entry.starts_turn or room <= 0 or len(said) == _MOST_MESSAGES:
            break
    return said[::-1]


def typed_messages(agent: Adapter, path: str) -> Iterator[tuple[int, str]]:
    """All that the user typed, each message with the number of its line."""
    with open(path, "rb", buffering=1 << 20) as file:
        for number, line in enumerate(file, 1):
            may_be_typed = _has_any(line[:_HEAD], agent.typed_marks) and not _is_tool_output(agent, line)
            if may_be_typed and (text := re.sub(_OUR_BLOCK, "", _entry(agent, line, False).typed).strip()):
                yield number, text


def began_at(agent: Adapter, path: str) -> float:
    """The time of the first entry, or 0."""
    from datetime import datetime

    try:
        with open(path, "rb") as file:
            first = re.search(agent.time_pattern, file.read(_CHUNK))
        return datetime.fromisoformat(first[1].decode()).timestamp() if first else 0
    except (OSError, ValueError):
        return 0


def _is_tool_output(agent: Adapter, line: bytes) -> bool:
    """Whether the line is of the kind that fills most of a transcript, and is not worth parsing."""
    return _has_any(line[:_HEAD], agent.tool_output_marks)


def _has_any(data: bytes, marks: Sequence[bytes]) -> bool:
    return any(map(data.__contains__, marks))


def _entry(agent: Adapter, line: bytes, in_subagent: bool) -> TranscriptEntry:
    try:
        parsed = json.loads(line.decode(errors="replace"))
    except ValueError:
        parsed = None  # Still being written.
    return agent.transcript_entry(parsed, in_subagent) if isinstance(parsed, dict) else TranscriptEntry()


def _lines_from_the_end(path: str) -> Iterator[bytes]:
    try:
        if not os.path.isfile(path):
            return
        with open(path, "rb", buffering=0) as file:
            end = file.seek(0, os.SEEK_END)
            limit, rest = max(0, end - _TAIL_BYTES), b""
            while end > limit:
                start = file.seek(max(limit, end - _CHUNK))
                data, end = file.read(end - start) + rest, start
                stop = len(data)
                while (newline := data.rfind(b"\n", 0, stop)) >= 0:
                    yield data[newline + 1 : stop]
                    stop = newline
                rest = data[:stop]
            if not limit:
                yield rest
    except OSError:
        return  # The event itself still holds the last message.
