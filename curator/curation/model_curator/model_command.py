"""Runs the model's command: the prompt on standard input, the reply on standard output."""

from __future__ import annotations

import json
import os
import shlex
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from typing import Any

from curator.errors import Refused, Unavailable
from curator.evidence.command import read_to_end
from curator.evidence.view import CannotSee
from curator.model.text import one_line, shortened
from curator.system.location import Store
from validator.secrets import mask

_MOST_OUTPUT = 32 << 20  # Codex's catalogue alone takes a megabyte.
_CLAUDE = (
    *("-p", "--tools", "", "--strict-mcp-config", "--safe-mode", "--no-session-persistence"),
    *("--system-prompt", "You curate a shared memory. Answer with one JSON object."),
)
_CODEX = ("exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only")
_CODEX_FEATURES_OFF = (
    *("apps", "browser_use", "code_mode", "computer_use", "goals", "hooks", "image_generation", "memories"),
    *("multi_agent", "multi_agent_v2", "plugins", "shell_tool", "sleep_tool", "tool_suggest", "unified_exec"),
    "view_image",
)
# Codex has no switch for these tools: its catalogue of models grants them.
_NO_TOOLS: dict[str, Any] = {
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "multi_agent_version": None,
    "shell_type": "disabled",
    "supports_search_tool": False,
    "tool_mode": None,
}
# The model's run is no part of the agent's session that may have started us.
_SESSION_VARIABLES = ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID", "CODEX_THREAD_ID")


class NoReply(Refused):
    """The command failed or ran out of time."""


class ModelCommand:
    def __init__(self, store: Store) -> None:
        try:
            self._words = shlex.split(store.settings["auto_command"])
        except ValueError as error:
            raise Refused(f"auto_command is not a command line: {error}.") from None
        if not self._words:
            raise Refused(
                "No model is set for `review --auto`.",
                "Choose one with `curate config auto_command claude`, or codex, or a command line.",
            )
        self._seconds = store.settings["auto_timeout"]

    def ask(self, prompt: str) -> str:
        """It runs in an empty folder, so that no project's instructions or settings apply."""
        with tempfile.TemporaryDirectory(prefix="curate-", ignore_cleanup_errors=True) as folder:
            program, *options = self._words
            if program == "claude":
                options = [*_CLAUDE, *options]
            elif program == "codex":
                own = options[1:] if options[:1] == ["exec"] else options
                options = [*_CODEX, *self._codex_without_tools(folder), *own]
            elif os.sep in program:
                program = os.path.abspath(os.path.expanduser(program))
            return self._run([program, *options], folder, prompt)

    def _codex_without_tools(self, folder: str) -> list[str]:
        """The user's own configuration stays in force, since it may say how to reach the model."""
        options = _overrides(*(f"features.{name}=false" for name in _CODEX_FEATURES_OFF))
        try:
            listed = json.loads(self._run(["codex", "mcp", "list", "--json", *options], folder))
            servers = ", ".join(f"{_toml(server['name'])} = {{enabled = false}}" for server in listed)
            catalogue = json.loads(self._run(["codex", "debug", "models"], folder))
            catalogue["models"] = [model | _NO_TOOLS for model in catalogue["models"]]
        except (ValueError, KeyError, TypeError):
            raise Unavailable(
                "This Codex does not list its servers and models, so its tools cannot be taken away.",
                "Update it, or choose another `curate config auto_command`.",
            ) from None
        path = os.path.join(folder, "models.json")
        with open(path, "w", encoding="utf-8") as file:
            json.dump(catalogue, file)
        return options + _overrides(
            'web_search="disabled"',
            "notify=[]",
            f"mcp_servers={{{servers}}}",
            f"model_catalog_json={_toml(path)}",
        )

    def _run(self, arguments: list[str], folder: str, prompt: str = "") -> str:
        name = mask(one_line(os.path.basename(arguments[0])))
        environment = {key: value for key, value in os.environ.items() if key not in _SESSION_VARIABLES}
        with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stderr:
            stdin.write(prompt.encode(errors="replace"))
            stdin.seek(0)
            try:
                process = subprocess.Popen(
                    arguments,
                    cwd=folder,
                    env=environment | {"CURATE_HOOKS": "off"},
                    stdin=stdin,
                    stdout=subprocess.PIPE,
                    stderr=stderr,
                    start_new_session=True,
                )
            except OSError as error:
                raise Unavailable(
                    f"The model's command, {name}, cannot be started: {error.strerror}.",
                    "Install it, or choose another `curate config auto_command`.",
                ) from None
            output = self._output(process, name)
            if process.returncode:
                stderr.seek(max(stderr.seek(0, os.SEEK_END) - 10_000, 0))
                raise NoReply(
                    f"{name} ended with status {process.returncode}. {_last_line(stderr.read() or output)}"
                )
        return output.decode(errors="replace")

    def _output(self, process: subprocess.Popen[bytes], name: str) -> bytes:
        with process:
            try:
                return read_to_end(process, time.monotonic() + self._seconds, _MOST_OUTPUT)
            except subprocess.TimeoutExpired:
                raise NoReply(f"{name} gave no reply within auto_timeout ({self._seconds} s).") from None
            except CannotSee as why:
                raise NoReply(f"{name} was stopped: {why}.") from None
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)


def _overrides(*settings: str) -> list[str]:
    return [word for setting in settings for word in ("-c", setting)]


def _toml(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _last_line(output: bytes) -> str:
    text = mask(output[-10_000:].decode(errors="replace")).strip()
    return shortened(one_line(text.rpartition("\n")[2]), 300)
