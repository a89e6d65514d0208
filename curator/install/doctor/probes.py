"""Runs the registered hooks and MCP server the way an agent would."""

from __future__ import annotations

import json
import os
import subprocess
import time
from tempfile import TemporaryFile
from typing import Any

from curator.hooks.dispatch import DEADLINE_SECONDS
from curator.install.doctor.check import Diagnosis, failure, fine, warning
from curator.model.text import counted, one_line, shortened

_SLOW_MILLISECONDS = 1000
_SERVER_SECONDS = 30
_MADE_UP: dict[str, dict[str, Any]] = {
    "SessionStart": {"source": "startup"},
    "SubagentStart": {"agent_id": "doctor", "agent_type": "general-purpose"},
    "UserPromptSubmit": {"prompt": "How do I run the tests and deploy this project?"},
    "PreToolUse": {"tool_name": "Bash", "tool_input": {"command": "git status"}, "tool_use_id": "doctor"},
    "Stop": {"stop_hook_active": False, "last_assistant_message": "Done."},
    "SubagentStop": {"stop_hook_active": False, "last_assistant_message": "Done.", "agent_id": "doctor"},
    "PreCompact": {"trigger": "manual"},
}


def probe_hook(event: str, command: list[str]) -> Diagnosis:
    """A hook always exits 0, so its failure shows on standard error."""
    payload = {"hook_event_name": event, "session_id": "doctor", "cwd": os.getcwd(), "curate_probe": True}
    payload |= {"transcript_path": None, **_MADE_UP.get(event, {})}
    start = time.perf_counter()
    try:
        done = subprocess.run(
            command, input=json.dumps(payload).encode(), capture_output=True, timeout=3 * DEADLINE_SECONDS
        )
    except subprocess.TimeoutExpired:
        return failure(
            event, "The hook did not end.", "Run `curate status`, which brings the cache up to date."
        )
    milliseconds = round((time.perf_counter() - start) * 1000)
    if done.returncode or done.stderr:
        cause = _last_words(done.stderr) or f"The hook ended with status {done.returncode}."
        check = failure(
            event, cause, "Mend any failure above. Then run `curate status` and `curate install`."
        )
    elif milliseconds > _SLOW_MILLISECONDS:
        fix = "If it is still slow on an idle machine, move the store to a local disk."
        check = warning(event, f"Ran in {milliseconds} ms, which the agent has to wait.", fix)
    else:
        check = fine(event, f"Ran in {milliseconds} ms.")
    return check._replace(milliseconds=milliseconds)


def probe_server(entry: dict[str, Any], actor: str) -> Diagnosis:
    """The SDK's client hands the server as little of our environment as Codex does."""
    import anyio
    from mcp import Client, StdioServerParameters, stdio_client

    async def count_tools() -> int:
        server = StdioServerParameters(command=entry["command"], args=entry["args"], env=entry.get("env"))
        with anyio.fail_after(_SERVER_SECONDS):
            async with Client(stdio_client(server, errlog=log)) as client:
                return len((await client.list_tools()).tools)

    with TemporaryFile("w+", errors="replace") as log:
        start = time.perf_counter()
        try:
            tools = anyio.run(count_tools)
        except Exception:  # The SDK has many ways to say that the server died; the server's own is better.
            log.seek(0)
            detail = f"The server did not start. {_last_words(log.read().encode())}"
            return failure("mcp", detail.strip(), "Mend any failure above, then run `curate install`.")
    milliseconds = round((time.perf_counter() - start) * 1000)
    detail = f"Offers {counted(tools, 'tool')} as {actor}; answered in {milliseconds} ms."
    return fine("mcp", detail)._replace(milliseconds=milliseconds)


def _last_words(stderr: bytes) -> str:
    return shortened(one_line(" ".join(stderr.decode(errors="replace").splitlines()[-3:])), 600)
