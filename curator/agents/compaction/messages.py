"""What the user said, and on which line, in either agent's transcript."""

from __future__ import annotations

import json
import re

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
