"""The gates, as the real Claude Code and Codex meet them."""

import pytest

from curator.hooks.gates.report import logged_hits
from tests.hooks.gates.support import NO_ADD_ALL, NO_GUESSING, enact
from tests.whole.real_agents.harness import Call, Shell

GUESS = "That should fix it."
GUARDED = Shell("touch ran; echo git add -A")

pytestmark = pytest.mark.parametrize("agent", ["claude", "codex"])


@pytest.fixture
def gated(agents, machine):
    enact(machine, {**NO_ADD_ALL, "tier": 3}, {**NO_GUESSING, "tier": 3})
    machine.run("install", "--trust-codex-hooks")
    return machine


def write(agent, path, text):
    if agent == "claude":
        return Call("Write", {"file_path": str(path), "content": text})
    return Call("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+{text}\n*** End Patch\n")


def test_blocking_refuses_calls_and_sends_the_agent_back_once(agents, gated, project, agent):
    gated.run("config", "mode", "blocking")
    script = [GUARDED, write(agent, project / "a.py", f"# {GUESS}"), *[GUESS] * 5]
    requests = agents.run(agent, "Go on.", *script).requests
    guard, written = requests[2].tool_results
    assert "Name each path you changed." in guard
    assert not (project / "ran").exists()
    assert "Run it first." in written
    assert not (project / "a.py").exists()
    assert len(requests) == 4
    assert "then answer again" in requests[3]
    assert "then answer again" not in requests[2]
    assert [(hit.gate, hit.action) for hit in logged_hits(gated.store)] == [
        ("tool", "blocked"),
        ("write", "blocked"),
        ("speech", "blocked"),
        ("speech", "noted"),
    ]


def test_audit_only_tells_the_agent_and_stops_nothing(agents, gated, project, agent):
    requests = agents.run(agent, "Go on.", GUARDED, GUESS).requests
    assert len(requests) == 2
    assert (project / "ran").exists()
    assert "Name each path you changed." in requests[1]
    assert "Name each path" not in requests[0]

    resume = ["--continue"] if agent == "claude" else ["resume", "--last"]
    [request] = agents.run(agent, "And now?", flags=resume).requests
    assert "Your previous reply broke a rule" in request
    assert "Run it first." in request
    # The earlier turn is in the transcript, and is not held against this one.
    assert [hit.gate for hit in logged_hits(gated.store)] == ["tool", "speech"]
