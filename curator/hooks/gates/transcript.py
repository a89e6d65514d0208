"""What the agent has said since the user last spoke, from the end of either agent's transcript."""

from __future__ import annotations

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

TAIL_BYTES = 1 << 20
MOST_LINES = 600
MOST_MESSAGES = 100
MOST_CHARACTERS = 20_000
_CHUNK = 1 << 16
# Tool output fills most of a transcript, and is not worth parsing. Inside a JSON string the last quote of
# these would be escaped, so only the entry's own structure can match.
_TOOL_OUTPUT = (b'"tool_result"', b'_call_output"', b'"CommandExecution"')
_WANTED = (b'"assistant"', b'"user"', b'"task_')
_HEAD = 400


def said_this_turn(path: str, in_subagent: bool) -> list[str]:
    """Oldest first. Of a very long turn, only the end."""
    said: list[str] = []
    room = MOST_CHARACTERS
    for _, line in zip(range(MOST_LINES), _lines_from_the_end(path), strict=False):
        entry = _parsed(line)
        if not entry or (entry.get("isSidechain") and not in_subagent):
            continue
        role, blocks = _message(entry)
        if role != "assistant" and _starts_turn(entry, role, blocks):
            break
        if role == "assistant" and (text := _text(blocks)):
            said.append(text)
            room -= len(text)
            if room <= 0 or len(said) == MOST_MESSAGES:
                break
    return said[::-1]


def _lines_from_the_end(path: str) -> Iterator[bytes]:
    try:
        if not os.path.isfile(path):
            return
        with open(path, "rb", buffering=0) as file:
            end = file.seek(0, os.SEEK_END)
            limit, rest = max(0, end - TAIL_BYTES), b""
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


def _parsed(line: bytes) -> dict[str, Any]:
    if any(map(line[:_HEAD].__contains__, _TOOL_OUTPUT)) or not any(map(line.__contains__, _WANTED)):
        return {}
    try:
        return _mapping(json.loads(line.decode(errors="replace")))
    except ValueError:
        return {}  # Still being written.


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _message(entry: dict[str, Any]) -> tuple[Any, list[dict[str, Any]]]:
    """Its role and its blocks."""
    if entry.get("type") == "response_item":
        message = _mapping(entry.get("payload"))
        role = message.get("role")
    else:
        message, role = _mapping(entry.get("message")), entry.get("type")
    content = message.get("content")
    return role, [*map(_mapping, content)] if isinstance(content, list) else [{"text": content}]


def _starts_turn(entry: dict[str, Any], role: Any, blocks: list[dict[str, Any]]) -> bool:
    if entry.get("type") == "event_msg":
        return _mapping(entry.get("payload")).get("type") in ("task_started", "task_complete")
    # The user's role also carries tool results, summaries, skills and what a Stop hook answered.
    if role != "user" or entry.get("isMeta") or entry.get("isCompactSummary"):
        return False
    return not any(
        block.get("type") == "tool_result" or str(block.get("text")).startswith("<hook_prompt")
        for block in blocks
    )


def _text(blocks: list[dict[str, Any]]) -> str:
    return "\n".join([block["text"] for block in blocks if isinstance(block.get("text"), str)])
