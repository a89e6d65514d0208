"""Runs the real Codex and Claude Code against a mock model, in an empty environment with a scratch home.

The programs are looked for only under $AGENTS_PREFIX, never on PATH, so your own login is never used:

    npm install --prefix "$AGENTS_PREFIX" @openai/codex@0.177.4 @anthropic-ai/claude-code@2.1.358
"""

import json
import os
import shutil
import signal
import subprocess
import threading
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tests.support import require
from tests.whole.real_agents.model import Call, MockModel, Request, Shell

__all__ = ["Agents", "Call", "Request", "Run", "Shell"]

_PREFIX = os.environ.get("AGENTS_PREFIX") and Path(os.environ["AGENTS_PREFIX"]).absolute()
_SECONDS = 120
_CLAUDE_QUIET = {
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
    "CLAUDE_CODE_MAX_RETRIES": "0",
    "DISABLE_AUTOUPDATER": "1",
    "DISABLE_ERROR_REPORTING": "1",
    "DISABLE_TELEMETRY": "1",
    "ENABLE_CLAUDEAI_MCP_SERVERS": "false",
}
_CLAUDE_DRIVEN = ["-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"]
_CLAUDE_DRIVEN += ["--permission-mode", "manual"]
_CODEX_DRIVEN = ["app-server", "-c", 'approval_policy="on-request"']
# gpt-5.5 is offered its tools directly, apply_patch among them. The default model calls them from a script.
_CODEX_CONFIG = """\
model = "gpt-5.5"
model_provider = "mock"
chatgpt_base_url = "{url}"
check_for_update_on_startup = false
web_search = "disabled"
approval_policy = "never"
sandbox_mode = "workspace-write"

[sandbox_workspace_write]
exclude_slash_tmp = true  # The scratch home may lie under /tmp.

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

[analytics]
enabled = false

[feedback]
enabled = false

[otel]
exporter = "none"
trace_exporter = "none"
metrics_exporter = "none"

[features]
api_key_model_discovery = false
apps = false
daemon_auto_start = false
daemon_updates = false
in_app_updates = false
plugins = false
remote_plugin = false
skill_mcp_dependency_install = false
tool_suggest = false
unbounded_connection_retries = false
"""


class Run(NamedTuple):
    requests: list[Request]
    stdout: str
    stderr: str


class Agents:
    """Both agents, set up in `home` and working in `cwd`.

    For a program that starts an agent itself, call `model.script(...)` and give it exactly `environment`,
    whose PATH begins with these copies.
    """

    def __init__(self, home, cwd, scratch):
        self.home, self.cwd = Path(home), Path(cwd)
        self._bin = _link_programs(Path(scratch, "bin"))
        Path(scratch, "tmp").mkdir()
        self.model = MockModel()
        self.environment = _CLAUDE_QUIET | {
            "HOME": str(home),
            "TMPDIR": str(Path(scratch, "tmp")),
            "PATH": f"{self._bin}:/usr/bin:/bin",
            "SHELL": "/bin/sh",
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            "MOCK_KEY": "dummy",
            "ANTHROPIC_API_KEY": "dummy",
            "ANTHROPIC_BASE_URL": self.model.url,
        }
        for folder in (".claude", ".codex"):
            (self.home / folder).mkdir(exist_ok=True)
        (self.home / ".codex/config.toml").write_text(_CODEX_CONFIG.format(url=self.model.url))

    def run(self, agent, prompt, *script, flags=(), env=None):
        """One headless session of `claude` or `codex`, in which the model gives these replies.

        Claude Code may use Bash, Write and Edit, and whatever its settings allow.
        """
        self.model.script(*script)
        permissions = ["--permission-mode", "manual", "--allowedTools", "Bash,Write,Edit"]
        arguments = ["-p", prompt, *permissions, *flags] if agent == "claude" else ["exec", *flags, prompt]
        with self.start(agent, *arguments, stdin=subprocess.DEVNULL, env=env) as process:
            try:
                stdout, stderr = process.communicate(timeout=_SECONDS)
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
        assert process.returncode == 0, stdout + stderr
        return Run(self.model.requests, stdout, stderr)

    def converse(self, agent, prompt, *script, answers=()):
        """As `run`, but driven as an editor would, for a person who gives these answers to MCP's questions.

        Returns the model's requests and the questions' messages.
        """
        self.model.script(*script)
        arguments, talk = (
            (_CLAUDE_DRIVEN, _with_claude) if agent == "claude" else (_CODEX_DRIVEN, _with_codex)
        )
        questions, left = [], iter(answers)

        def ask(message):
            questions.append(message)
            return {"action": "accept", "content": {"answer": next(left)}}

        with self.start(agent, *arguments) as process:

            def send(**message):
                print(json.dumps(message), file=process.stdin, flush=True)

            def stop():
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)

            watchdog = threading.Timer(_SECONDS, stop)
            watchdog.start()
            try:
                talk(prompt, map(json.loads, process.stdout), send, ask)
            finally:
                watchdog.cancel()
                stop()
        return self.model.requests, questions

    def start(self, agent, *arguments, stdin=subprocess.PIPE, env=None):
        """The agent as a Popen with text pipes, leading a process group of its own."""
        return subprocess.Popen(
            [self._bin / agent, *arguments],
            cwd=self.cwd,
            env=self.environment | (env or {}),
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def close(self):
        self.model.close()


def _with_claude(prompt, heard, send, ask):
    send(type="user", message={"role": "user", "content": prompt})
    for said in heard:
        if said["type"] == "result":
            return
        if said["type"] == "control_request":
            assert said["request"]["subtype"] == "elicitation", said
            answer = {"request_id": said["request_id"], "response": ask(said["request"]["message"])}
            send(type="control_response", response={"subtype": "success", **answer})


def _with_codex(prompt, heard, send, ask):
    send(id="hello", method="initialize", params={"clientInfo": {"name": "test", "version": "1"}})
    send(method="initialized")
    send(id="thread", method="thread/start", params={})
    for said in heard:
        if said.get("method") == "turn/completed":
            return
        if said.get("id") == "thread":
            turn = {"threadId": said["result"]["thread"]["id"], "input": [{"type": "text", "text": prompt}]}
            send(id="turn", method="turn/start", params=turn)
        elif "id" in said and "method" in said:
            assert said["method"] == "mcpServer/elicitation/request", said
            send(id=said["id"], result=ask(said["params"]["message"]))


def _link_programs(folder):
    programs = {
        "claude": _installed("@anthropic-ai/claude-code-*/claude"),
        "codex": _installed(".bin/codex"),
        "node": shutil.which("node"),
        "git": shutil.which("git"),
    }
    require(
        all(programs.values()),
        "Codex and Claude Code under $AGENTS_PREFIX: see tests/whole/real_agents/harness.py",
    )
    folder.mkdir(parents=True)
    for name, program in programs.items():
        (folder / name).symlink_to(program)
    return folder


def _installed(pattern):
    return min((_PREFIX / "node_modules").glob(pattern), default=None) if _PREFIX else None
