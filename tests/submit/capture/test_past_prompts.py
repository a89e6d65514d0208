import itertools
import json
import tracemalloc

import pytest

from tests.hooks.test_compaction import claude, codex
from tests.submit.capture.support import PNPM, drafts
from tests.support import PROJECT, fake_token

SQUASH = "Always squash before you merge."
_seconds = itertools.count()


def timed(entry):
    minutes, seconds = divmod(next(_seconds), 60)
    return entry | {"timestamp": f"2026-07-26T00:{minutes:02}:{seconds:02}Z"}


@pytest.fixture
def transcript(home, project):
    def write(agent, name, entries, **opening):
        if agent == "claude":
            folder, entries = (
                ".claude/projects/shop",
                [each | {"cwd": str(project)} | opening for each in entries],
            )
        else:
            meta = {"type": "session_meta", "payload": {"cwd": str(project), "source": "cli"} | opening}
            folder, entries = ".codex/sessions/2026/07/26", [meta, *entries]
        (home / folder).mkdir(parents=True, exist_ok=True)
        path = home / folder / f"{name}.jsonl"
        path.write_text("".join(json.dumps(each) + "\n" for each in entries))
        return path

    return write


def imported(machine, *options):
    found = machine.json("import", "--as", "owner", "--transcripts", *options)["drafts"]
    return [(draft["words"], draft["count"]) for draft in found]


def test_the_most_repeated_come_first_and_stay_out_of_git(machine, transcript):
    first = [timed(claude(SQUASH)), timed(claude(PNPM))]
    transcript("claude", "first", first)
    transcript("claude", "its-fork", [*first, timed(claude("Why is the build red?"))])
    transcript("codex", "second", [timed(codex(PNPM))])
    head = machine.head()
    assert imported(machine, "--dry-run") == [(PNPM, 2), (SQUASH, 1)]
    assert drafts(machine) == []
    assert imported(machine) == [(PNPM, 2), (SQUASH, 1)]
    assert [(each["words"], each["project"]) for each in drafts(machine)] == [
        (PNPM, PROJECT),
        (SQUASH, PROJECT),
    ]
    assert machine.head() == head


def test_a_second_run_counts_nothing_twice_and_brings_back_nothing_discarded(machine, transcript):
    transcript("claude", "first", [timed(claude(PNPM)), timed(claude(SQUASH))])
    imported(machine)
    machine.run("review", "--as", "owner", drafts(machine)[0]["id"], "--discard")
    assert imported(machine) == []
    assert [(each["words"], each["count"]) for each in drafts(machine)] == [(SQUASH, 1)]


def test_only_what_the_person_typed_counts(machine, transcript):
    injected = [
        {"type": "assistant", "message": {"content": PNPM}},
        claude([{"type": "tool_result", "content": PNPM}]),
        claude(f"<curate-memory>{PNPM}</curate-memory>"),
        *(claude(PNPM, **{mark: True}) for mark in ("isMeta", "isSidechain", "isCompactSummary")),
        claude(PNPM, promptSource="system"),
    ]
    transcript("claude", "injected", injected)
    transcript("claude", "script", [claude(PNPM)], entrypoint="sdk-cli")
    transcript("codex", "script", [codex(PNPM)], source="exec")
    transcript("codex", "subagent", [codex(PNPM)], source={"subagent": {"thread_spawn": {}}})
    assert imported(machine) == []


def test_a_secret_is_masked(machine, transcript):
    transcript("claude", "first", [timed(claude(f"Always use {fake_token()} for npm."))])
    assert imported(machine) == [("Always use [secret] for npm.", 1)]


def test_damaged_and_huge_lines_are_passed_over_in_bounded_memory(machine, transcript, monkeypatch):
    monkeypatch.setattr("curator.agents.transcript._LONGEST_LINE", 1 << 18)
    path = transcript("claude", "first", [timed(claude(PNPM))])
    (path.parent / "folder.jsonl").mkdir()
    assert imported(machine, "--dry-run") == [(PNPM, 1)]
    with path.open("ab") as file:
        file.write(b'"user" \xff\n["user"]\n' + b'{"user": "' + b"x" * (20 << 20) + b'"}\n')
        file.write(json.dumps(timed(claude(PNPM))).encode())
    tracemalloc.start()
    found = imported(machine)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == [(PNPM, 2)]
    assert peak < 4 << 20
