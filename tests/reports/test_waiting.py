"""Drafts and the model curator's questions are the same on the command line and over MCP."""

import os

import pytest

from tests.hooks.support import answer
from tests.reports.support import ask, capture
from tests.support import CURATE, submission_text
from tests.whole.stdio import connected

WORDS = "Never deploy the zeppelin on Fridays."
QUESTION = "Is the dirigible rule still wanted?"


def server(machine, actor):
    return connected([*CURATE, "mcp", "--as", actor], machine.cwd, os.environ | machine.environment)


@pytest.fixture
def asked(machine):
    """A submission and a draft, each with a question."""
    ids = machine.submit("Lint with ruff."), capture(machine, WORDS)
    ask(machine, dict.fromkeys(ids, QUESTION))
    return ids


def test_a_curator_reads_and_settles_drafts_over_mcp(machine, asked):
    submission, draft = asked
    other = capture(machine, "Always answer in French.")
    with server(machine, "codex") as codex:
        assert codex.call("status")["drafts"] == machine.json("status")["drafts"] == 2
        assert codex.call("inbox")["drafts"] == 2
        assert codex.call("inbox", drafts=True)["unreviewed"][0]["words"] == WORDS
        for told in (
            codex.call("inbox"),
            codex.call("inbox", drafts=True),
            codex.call("review", submission=submission),
            codex.call("review", submission=draft[:10]),
        ):
            assert QUESTION in str(told.pop("unreviewed"))
            assert "dirigible" not in str(told)
            assert "zeppelin" not in str(told)
        accepted = codex.call("accept_draft", draft=draft[:10])["id"]
        codex.call("discard_draft", draft=other)
    assert {each["id"]: each["title"] for each in machine.json("inbox")}[accepted] == WORDS
    assert [each["state"] for each in machine.json("inbox", "--drafts")] == ["accepted"]


def test_a_submitter_is_told_no_draft_and_no_question(machine, asked):
    submission, draft = asked
    with server(machine, "claude") as claude:
        told = [claude.call("status"), claude.call("show", id=submission)]
        told += [
            claude.call("show", id=draft, fails=True),
            claude.call("inbox", drafts=True, fails=True),
            claude.call("review", submission=draft, fails=True),
            claude.call("accept_draft", draft=draft, fails=True),
            claude.call("discard_draft", draft=draft, fails=True),
        ]
    assert "zeppelin" not in str(told)
    assert "dirigible" not in str(told)
    assert machine.json("status")["drafts"] == 1


def test_the_command_line_has_each_question(machine, asked):
    assert machine.run("inbox").stdout.count(QUESTION) == 2
    for subject in asked:
        assert QUESTION in machine.run("review", "--as", "codex", subject).stdout
        assert machine.json("review", "--as", "codex", subject)["question"] == QUESTION


@pytest.mark.parametrize(
    ("name", "count"), [("note.md~", 0), ("#note.md#", 0), (".note.md.swp", 0), ("note.md", 1)]
)
def test_the_hook_and_status_count_the_same_dropped_files(machine, name, count):
    machine.submit("Lint with ruff.")
    machine.drop(name, submission_text("Use pnpm.", cwd=str(machine.cwd)))
    assert machine.json("status")["pending"] == 1 + count
    assert f"For a curator: {1 + count} submission" in str(answer(machine, "SessionStart"))
