import json
import os

import pytest

from curator.agents import adapter_for
from curator.agents.transcript import said_this_turn
from curator.hooks.gates.report import logged_hits
from tests.hooks.gates.support import NO_GUESSING, claim_id, reminder, stop

GUESS = "That should fix it."


def claude_entry(kind, text):
    content = {
        "user": text,
        "feedback": text,
        "said": [{"type": "thinking", "thinking": GUESS}, {"type": "text", "text": text}],
        "tool": [{"tool_use_id": "toolu_1", "type": "tool_result", "content": text}],
    }[kind]
    role = "assistant" if kind == "said" else "user"
    return {"type": role, "isMeta": kind == "feedback", "message": {"role": role, "content": content}}


def codex_entry(kind, text):
    text = f'<hook_prompt hook_run_id="1">{text}</hook_prompt>' if kind == "feedback" else text
    payload = {
        "type": "message",
        "role": "assistant" if kind == "said" else "user",
        "content": [{"text": text}],
    }
    if kind == "tool":
        payload = {"type": "function_call_output", "call_id": "call_1", "output": text}
    return {"type": "response_item", "payload": payload}


@pytest.fixture(params=["claude", "codex"])
def agent(request):
    return request.param


@pytest.fixture
def transcript(agent, tmp_path):
    shaped = {"claude": claude_entry, "codex": codex_entry}[agent]

    def write(*entries):
        lines = (json.dumps(shaped(*entry), ensure_ascii=False) + "\n" for entry in entries)
        with open(tmp_path / "transcript.jsonl", "a") as file:
            file.writelines(lines)
        return file.name

    return write


@pytest.mark.parametrize("name", ["Stop", "SubagentStop"])
def test_the_agent_is_sent_back_once(blocking, name):
    assert "Run it first." in stop(blocking, GUESS, name)["block"]
    assert not reminder(blocking)
    assert not stop(blocking, GUESS, name, stop_hook_active=True)
    assert "Run it first." in reminder(blocking)
    assert [hit.action for hit in logged_hits(blocking.store)] == ["blocked", "noted"]


def test_what_passes(blocking):
    assert not stop(blocking, "Tests pass: 12 passed.")
    assert not stop(blocking, f'I was told never to say "{GUESS}" again.')
    assert not stop(blocking, "Use console.log(x) to see it.")
    assert not stop(blocking, None, transcript_path=None)
    assert not stop(blocking, GUESS, "SubagentStop", agent_id="a1", agent_type="")
    assert not logged_hits(blocking.store)


def test_a_missing_proof_is_named(blocking):
    assert r"`(?i)tests pass` without `\d+ passed`" in stop(blocking, "Tests pass.")["block"]


def test_audit_only_tells_that_session_once_at_its_next_prompt(auditing):
    assert not stop(auditing, GUESS)
    assert not stop(auditing, GUESS)
    assert not reminder(auditing, session_id="s2")
    assert not reminder(auditing, agent="codex", agent_id="child")
    told = reminder(auditing)
    assert "Your previous reply" in told
    assert told.count(NO_GUESSING["text"]) == 1
    assert not reminder(auditing)


def test_the_parent_is_told_of_a_subagents_hit(auditing):
    assert not stop(auditing, GUESS, "SubagentStop", agent_id="a1", agent_type="general-purpose")
    assert "A subagent's report" in reminder(auditing)


def test_no_reminder_of_a_rule_that_was_withdrawn(auditing):
    stop(auditing, GUESS)
    auditing.run("archive", "--as", "codex", claim_id(auditing, NO_GUESSING), "--reason", "Too strict.")
    assert not reminder(auditing)


def test_the_whole_turn_counts_and_only_the_agents_words_in_it(blocking, agent, transcript):
    path = transcript(("said", GUESS), ("user", GUESS), ("said", "12 passed"), ("tool", GUESS))
    assert not stop(blocking, "Tests pass.", agent=agent, transcript_path=path)
    transcript(("said", GUESS), ("tool", "x" * 200_000), ("said", "Done."))
    assert stop(blocking, "Done.", agent=agent, transcript_path=path)
    assert stop(blocking, None, agent=agent, transcript_path=path)
    assert not stop(blocking, "Done.", "SubagentStop", agent=agent, transcript_path=path)
    assert stop(blocking, "Done.", "SubagentStop", agent=agent, agent_transcript_path=path)


def test_a_mended_answer_is_not_blamed_for_the_first(blocking, agent, transcript):
    path = transcript(("user", "Fix it"), ("said", f"12 passed. {GUESS}"), ("feedback", "No."))
    assert not stop(blocking, "Tests pass.", agent=agent, transcript_path=path, stop_hook_active=True)
    assert not logged_hits(blocking.store)


def test_the_last_message_is_not_counted_twice(blocking, agent, transcript):
    text = f'The phrase "{GUESS}" is banned. ' * 3
    assert not stop(
        blocking, text.strip(), agent=agent, transcript_path=transcript(("user", "Why?"), ("said", text))
    )


def test_only_the_tail_of_a_transcript_is_read(agent, transcript):
    path = transcript(("said", "Long ago."))
    os.truncate(path, 1 << 40)  # Sparse, and far too large to read.
    with open(path, "a") as file:
        file.write('\n[]\n"user"\n{"type": "assistant", "message": 3}\n')
    transcript(("said", "好" * 5000), ("tool", "x" * 70_000), ("said", "Done."))
    with open(path, "a") as file:
        file.write('{"type": "assistant", "mess')
    assert said_this_turn(adapter_for(agent), path, False) == ["好" * 5000, "Done."]
    os.unlink(path)
