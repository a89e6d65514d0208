"""The front ends, once the code behind a claim has changed."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.curation.test_review import on_a_terminal
from tests.hooks.support import answer, reminder
from tests.support import CURATE, commit_files, git
from tests.whole.stdio import connected

TEXT = "upload() makes 100% sure to retry, 3 attempts in all."
CODE = "def upload(file):\n    attempts = 3\n    return retry(file, attempts)\n"
SHAKEN = CODE.replace("    return", "    attempts += 1\n    return")
BROKEN = CODE.replace("3", "5")
FILE = "a,b.py"


def knowing(machine, text=TEXT, **fields):
    machine.run("config", "sync_minutes", "0")
    if not (machine.cwd / FILE).exists():
        commit_files(machine.cwd, {FILE: CODE})
    return machine.remember(text, kind="fact", evidence=[{"file": FILE, "quote": "attempts = 3"}], **fields)


def labels(machine):
    return {each["text"]: "RECHECK" if each["doubt"] else each["state"] for each in machine.json("list")}


def agent(machine):
    return connected([*CURATE, "mcp", "--as", "claude"], machine.cwd, os.environ | machine.environment)


@pytest.mark.parametrize(("code", "label"), [(SHAKEN, "RECHECK"), (BROKEN, "UNCONFIRMED")])
def test_a_running_session_is_told_once(machine, code, label):
    knowing(machine)
    assert TEXT in reminder(machine, prompt=TEXT)
    assert reminder(machine, prompt="go on") == ""
    (machine.cwd / FILE).write_text(code)
    told = reminder(machine, prompt="go on")
    assert f"] {label} (" in told
    assert "`recheck`" in told
    machine.remember("Lunch is at noon.")
    assert reminder(machine, prompt="go on") == ""


def test_show_gives_the_commit_the_diff_and_a_new_quote(machine):
    claim = knowing(machine)
    commit = commit_files(machine.cwd, {FILE: BROKEN}, "Try harder")
    for said in (machine.run("show", claim).stdout, machine.run("review", "--as", "owner", "--stale").stdout):
        assert f"Since {commit[:10]}" in said
        assert "+    attempts = 5" in said
        assert f"Likeliest new quote in {FILE}: attempts = 5" in said
    with agent(machine) as server:
        (repair,) = server.call("show", id=claim)["repairs"]
    assert repair["commit"]["subject"] == "Try harder"
    assert repair["replacement"] == {"file": FILE, "quote": "attempts = 5"}


@pytest.mark.parametrize(
    ("code", "keys", "after"),
    [
        (SHAKEN, "t\n", {TEXT: "active"}),
        (BROKEN, "t\n", {TEXT: "active"}),
        (BROKEN, "r\nupload() tries 5 times.\n", {"upload() tries 5 times.": "active"}),
        (SHAKEN, "a\n", {}),
        (SHAKEN, "q\n", {TEXT: "RECHECK"}),
    ],
)
def test_the_walk_mends_a_claim(machine, code, keys, after):
    knowing(machine)
    commit_files(machine.cwd, {FILE: code})
    assert on_a_terminal(machine, ["review", "--as", "owner", "--stale"], keys, "false")[0] == 0
    assert labels(machine) == after


def test_an_agent_reports_in_one_call_to_the_claims_own_store(machine, remote):
    claim = knowing(machine, when="uploading", aliases=["flaky network"])
    submission = machine.json("show", claim)["submission"]  # It says whether the claim is private.
    machine.run("team", "join", remote, "--name", "acme")
    machine.run("team", "share", "--as", "owner", "acme")
    commit_files(machine.cwd, {FILE: SHAKEN})
    with agent(machine) as server:
        assert server.call("recheck", id=claim[:10])["store"] == "personal"
        machine.run("promote", "--as", "codex", "--all")
        assert labels(machine) == {TEXT: "active"}
        assert machine.json("show", claim)["submission"] == submission
        evidence = [{"file": FILE, "quote": "attempts += 1"}]
        told = server.call("recheck", id=claim, correction="upload() tries 4 times.", evidence=evidence)
    assert told["store"] == "personal"
    machine.run("promote", "--as", "codex", told["id"])
    assert labels(machine) == {"upload() tries 4 times.": "active"}


def test_the_person_hears_once_a_day_that_claims_await_a_look(machine):
    knowing(machine)
    commit_files(machine.cwd, {FILE: SHAKEN})
    machine.run("maintain", "--as", "owner")
    assert "curate review --as owner --stale" in answer(machine, "SessionStart")["systemMessage"]
    assert "systemMessage" not in answer(machine, "SessionStart")


def test_check_lists_only_what_the_change_does(machine):
    claim = knowing(machine)
    assert machine.json("check") == []
    (machine.cwd / FILE).write_text(SHAKEN)
    assert f"Shakes [{claim[:10]}] {TEXT}" in machine.run("check", env={"GITHUB_ACTIONS": None}).stdout
    (machine.cwd / FILE).write_text(BROKEN)
    assert [each["is_broken"] for each in machine.json("check", exit_code=1)] == [True]
    commit_files(machine.cwd, {FILE: BROKEN})
    assert machine.json("check", "--base", "HEAD") == []


def test_annotations_are_escaped_and_keep_personal_words_out(machine, remote):
    knowing(machine, "The zanzibar upload has 3 attempts.")
    machine.run("team", "join", remote, "--name", "acme")
    machine.run("team", "share", "--as", "owner", "acme")
    claim = knowing(machine)
    (machine.cwd / FILE).write_text(BROKEN)
    said = machine.run("check", exit_code=1, env={"GITHUB_ACTIONS": "true"}).stdout
    title = "title=This changes what agents believe"
    assert (
        f"::error file=a%2Cb.py,line=1,{title}::Breaks [{claim[:10]}] {TEXT.replace('%', '%25')}%0A" in said
    )
    assert len(said.splitlines()) == 2
    assert "zanzibar" not in said + json.dumps(machine.json("check", "--github", exit_code=1))


def test_the_action_checks_a_branch_against_the_teams_store(colleagues, remote, project):
    knowing(colleagues[0])
    base = git(project, "rev-parse", "HEAD")
    commit_files(project, {FILE: BROKEN})
    action = yaml.safe_load((Path(__file__).parents[2] / "action.yml").read_text())
    script = [
        line
        for line in action["runs"]["steps"][1]["run"].splitlines()
        if "venv " not in line and "pip" not in line
    ]
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"  # In place of the copy that it installs.
    env = os.environ | {"STORE": str(remote), "TOKEN": "unused", "BASE": base, "PATH": path}
    done = subprocess.run(
        ["bash", "-ec", "\n".join(script)], cwd=project, env=env, capture_output=True, text=True
    )
    assert done.returncode == 1, done.stderr
    assert "upload() makes" in done.stdout
