import json
import re
from pathlib import Path

import pytest

from tests.hooks.support import answer, briefing
from tests.support import fake_token


def claude(content, **fields):
    return {"type": "user", "message": {"role": "user", "content": content}, **fields}


def codex(text, kind="UserMessage"):
    item = {"type": kind, "content": [{"type": "text", "text": text}]}
    return {"type": "event_msg", "payload": {"type": "item_completed", "item": item}}


@pytest.fixture
def compact(machine, tmp_path):
    """Compacts a transcript of these entries, and returns the map that the next start points to."""

    def run(entries, **fields):
        path = tmp_path / "transcript.jsonl"
        path.write_text("\n".join(each if isinstance(each, str) else json.dumps(each) for each in entries))
        assert answer(machine, "PreCompact", transcript_path=str(path), **fields) == {}
        named = re.search(r"/\S+\.md", briefing(machine, source="compact", **fields))
        return named and Path(named[0])

    return run


def excerpts(path):
    return re.findall(r"(?m)^- (.*)$", path.read_text())


def test_the_map_holds_only_what_the_user_said(compact):
    path = compact(
        [
            claude("Keep the\nold API."),
            {"type": "assistant", "message": {"content": [{"type": "text", "text": "Noted."}]}},
            claude([{"type": "tool_result", "content": "output"}]),
            claude("Stop hook feedback", isMeta=True),
            claude("A summary", isCompactSummary=True),
            claude("<command-name>/compact</command-name>"),
            claude(
                [
                    {"type": "text", "text": "<system-reminder>x</system-reminder>別動資料庫"},
                    {"type": "image"},
                ]
            ),
            {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "And be quick."}},
            '["user"]',
            '{"type": "user", "mess',
        ]
    )
    assert excerpts(path) == [
        "line 1: Keep the old API.",
        "line 7: 別動資料庫",
        "line 8: And be quick.",
    ]


def test_the_map_of_codex_leaves_out_what_nobody_typed(compact):
    added = {"type": "response_item", "payload": {"role": "user", "content": [{"text": "<environment>"}]}}
    typed = codex("<curate-memory>A claim.</curate-memory> Typed.")
    entries = [added, codex("Said by Codex.", "AgentMessage"), typed, codex("<hook_prompt>No.")]
    assert excerpts(compact(entries, agent="codex")) == ["line 3: Typed."]


def test_the_map_is_small_private_and_masked(machine, compact):
    path = compact(
        [claude(f"{number} {'word ' * 43}{fake_token()} {'word ' * 2000}") for number in range(200)]
    )
    assert path.stat().st_size < 17_000
    assert path.stat().st_mode & 0o777 == 0o600
    assert fake_token()[:8] not in path.read_text()
    assert "lines 11 to 150: 140 more messages" in excerpts(path)
    assert excerpts(path)[-1].startswith("line 200: 199 ")
    machine.assert_sound()


def test_only_that_session_is_pointed_to_it_and_only_after_compaction(machine, compact):
    assert compact([claude("Hello.")], session_id="../one").parent == Path(machine.store.machine.path("maps"))
    assert briefing(machine, source="compact", session_id="other") == ""
    assert briefing(machine, source="startup", session_id="../one") == ""


def test_with_nothing_to_map_there_is_no_pointer(machine, compact):
    assert compact([codex("Only the agent.", "AgentMessage")], agent="codex") is None
    assert answer(machine, "PreCompact", transcript_path=None) == {}
    assert briefing(machine, source="compact") == ""
