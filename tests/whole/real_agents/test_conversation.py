"""The person decides in the agent's own dialog."""

import shutil

import pytest

from tests.whole.real_agents.harness import Call

WORDS = "Use pnpm, never npm."
ALIASES = ["install packages", "add a dependency", "run scripts"]
PREFERENCE = {"text": WORDS, "kind": "preference", "scope": "user", "aliases": ALIASES}
REMEMBER = Call("mcp__curate__remember", {"claims": [PREFERENCE]})


@pytest.mark.parametrize(("agent", "other"), [("claude", "codex"), ("codex", "claude")])
def test_from_install_to_a_known_preference_takes_one_sentence_and_one_yes(
    agents, machine, home, agent, other
):
    shutil.rmtree(home / f".{other}")
    machine.run("install", "--trust-codex-hooks")
    requests, questions = agents.converse(agent, "Remember my package manager.", REMEMBER, answers=[True])
    assert "call `remember`" in requests[0]
    (question,) = questions
    assert f"Remember > {WORDS}" in question
    assert "It is memory now" in requests[-1].tool_results[0]
    (claim,) = machine.claims().values()
    assert claim["submitted_by"] == agent
    assert claim["decided_by"] == "owner"
    assert WORDS in agents.run(agent, "Hello.").requests[0]


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_with_nobody_there_it_waits_and_the_person_later_decides_unheard(agents, machine, agent):
    machine.run("install")
    flags = ["--sandbox", "danger-full-access"] if agent == "codex" else []
    walk = Call("mcp__curate__ask_about_inbox", {})
    headless = agents.run(agent, "Remember my package manager.", REMEMBER, walk, flags=flags)
    assert "Not remembered" in headless.requests[-1].tool_results[0]
    assert machine.claims() == {}

    machine.submit({"text": "Feed the axolotls.", "kind": "decision"})
    requests, questions = agents.converse(agent, "Review.", walk, answers=["No, reject it", "Yes"])
    assert "axolotls" in questions[0]
    assert "axolotls" not in requests[-1]
    assert [claim["text"] for claim in machine.claims().values()] == [WORDS]
    assert machine.json("inbox") == []
