"""Writes the map of a transcript. It is small, masked, and stays on this machine."""

from __future__ import annotations

import fcntl
import json
import re

from curator.hooks.compaction import FOLDER, map_path
from curator.hooks.event import Event
from curator.hooks.gates.hit_log import remove_older
from curator.model.text import counted, one_line, shortened
from curator.system.files import write_atomically
from validator.secrets import mask

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

# Only an entry's own structure can match these: inside a JSON string, the quotes would be escaped.
_SIGNS = (b'"user"', b'"UserMessage"', b'"queued_command"')
_TOOL_RESULT = b'"tool_result"'
_HEAD = 1000
_ADDED = r"(?s)<(system-reminder|curate-memory|ide_\w+)>.*?</\1>"
_NOT_SAID = (
    "<command-",
    "<local-command",
    "<bash-",
    "<task-notification",
    "<hook_prompt",
    "[Request interrupted",
)


def user_messages(path: str) -> Iterator[tuple[int, str]]:
    with open(path, "rb", buffering=1 << 20) as file:
        for number, line in enumerate(file, 1):
            head = line[:_HEAD]
            if _TOOL_RESULT in head or not any(map(head.__contains__, _SIGNS)):
                continue
            try:
                text = _text(_content(json.loads(line.decode(errors="replace"))))
            except (ValueError, AttributeError, KeyError, TypeError):
                continue  # Still being written, or of a shape that we do not know.
            if text and not text.startswith(_NOT_SAID):
                yield number, text


def _content(entry: dict[str, Any]) -> Any:
    if entry["type"] == "event_msg":  # Codex. Its `user` role also carries text that nobody typed.
        item = entry["payload"]["item"]
        return item["content"] if item["type"] == "UserMessage" else ""
    if entry.get("isMeta") or entry.get("isCompactSummary") or entry.get("isSidechain"):
        return ""
    if entry["type"] == "attachment":  # Typed while Claude Code was at work.
        return entry["attachment"]["prompt"] if entry["attachment"]["type"] == "queued_command" else ""
    return entry["message"]["content"] if entry["type"] == "user" else ""


def _text(content: Any) -> str:
    if not isinstance(content, str):
        content = "\n".join(block["text"] for block in content if block["type"] == "text")
    return (re.sub(_ADDED, "", content) if "</" in content else content).strip()


_FIRST, _LAST = 10, 50  # The first messages set the task, and the last ones are the work in hand.
_EXCERPT = 240
_MASKED = 4000  # Well past the excerpt, so that no secret is cut before it is recognised.
_KEEP_DAYS = 30


def work(event: Event, lock: int) -> None:
    fcntl.flock(lock, fcntl.LOCK_EX)
    transcript = event.text("transcript_path")
    if messages := [(number, text[:_MASKED]) for number, text in user_messages(transcript)]:
        remove_older(event.store.machine.path(FOLDER), _KEEP_DAYS)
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
