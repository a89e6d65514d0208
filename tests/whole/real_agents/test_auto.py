"""Capture, compaction and `review --auto`, with the real Claude Code and Codex."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from tests.submit.capture.support import PNPM, drafts
from tests.support import CURATE
from tests.whole.real_agents.harness import Shell

PLAN = json.dumps({"plan": [{"action": "new", "edit": {"text": "Install packages with pnpm."}}]})

pytestmark = pytest.mark.parametrize("agent", ["claude", "codex"])


@pytest.fixture
def installed(agents, machine, agent):
    machine.run("install", "--trust-codex-hooks")
    machine.run("config", "capture", "on")
    machine.run("config", "auto_command", agent)
    return machine


def review(agents, machine, *script):
    agents.model.script(*script)
    done = subprocess.run(
        [*CURATE, "review", "--auto", "--as", "codex", "--json"],
        env=agents.environment | machine.environment,
        cwd=machine.cwd,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.stdout.startswith("["), done.stdout + done.stderr
    return json.loads(done.stdout)


def tools_of(request):
    def names(tools):
        return [name for tool in tools for name in names(tool.get("tools", [])) or [tool.get("name")]]

    return names(
        [tool for part in [request.body, *request.body.get("input", [])] for tool in part.get("tools", [])]
    )


def test_a_correction_is_told_once_and_known_in_the_next_session(agents, installed, agent):
    installed.remember("Keep answers short.", topic="style")
    agents.run(agent, f"The build is red. {PNPM}")
    assert [draft["words"] for draft in drafts(installed)] == [PNPM]

    assert [result["state"] for result in review(agents, installed, PLAN)] == ["decided"]
    [request] = agents.model.requests
    assert PNPM in request
    assert "<curate-memory>" not in request
    assert set(tools_of(request)) <= {"request_user_input"}
    assert [draft["count"] for draft in drafts(installed)] == [1]

    [request] = agents.run(agent, "Go on.").requests
    assert "Install packages with pnpm." in request


def test_the_model_can_neither_run_nor_read_anything(agents, installed, agent, tmp_path, home):
    (tmp_path / "private.txt").write_text("Words of a private file.")
    config = home / ".codex/config.toml"
    config.write_text(config.read_text().replace('model = "gpt-5.5"\n', ""))  # The default has more tools.
    installed.submit(f"See @{tmp_path}/private.txt and $curate for more.")
    [result] = review(agents, installed, Shell(f"touch {tmp_path}/ran"), "I could not.")
    assert result["state"] == "failed"
    assert len(installed.json("inbox")) == 1
    assert set(tools_of(agents.model.requests[0])) <= {"request_user_input"}
    assert not (tmp_path / "ran").exists()
    assert not any("Words of a private file." in request for request in agents.model.requests)


def test_after_compaction_the_agent_is_pointed_to_the_users_words(agents, installed, agent):
    agents.run(agent, "Keep the old API.")
    if agent == "claude":
        agents.run(agent, "/compact", "A summary.", flags=["--continue"])
        run = agents.run(agent, "Go on.", flags=["--continue"])
    else:
        run = agents.run(
            agent, "Go on.", flags=["-c", "model_auto_compact_token_limit=1", "resume", "--last"]
        )
    text = Path(re.search(r"/\S+/maps/\S+\.md", run.requests[-1].text)[0]).read_text()
    number = int(re.search(r"- line (\d+): Keep the old API\.", text)[1])
    transcript = Path(re.search(r"Transcript: (.*)", text)[1])
    assert "Keep the old API." in transcript.read_text().split("\n")[number - 1]


def test_for_a_team_the_model_is_not_shown_the_users_own_instructions(agents, installed, agent, home, remote):
    for name in (".claude/CLAUDE.md", ".codex/AGENTS.md"):
        (home / name).write_text("The zanzibar plan is mine.\n")
    installed.run("team", "join", remote, "--name", "acme")
    installed.run("team", "share", "--as", "owner", "acme")
    installed.submit({"text": "Use pnpm.", "kind": "decision"})
    assert [result["state"] for result in review(agents, installed, PLAN)] == ["decided"]
    [request] = agents.model.requests
    assert "zanzibar" not in request
