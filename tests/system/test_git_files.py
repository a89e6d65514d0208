"""A project is named by what git says of its remote."""

import os
from pathlib import Path

import pytest

from curator.store import remote
from curator.system.projects import identify
from tests.hooks.support import event, reminder
from tests.support import PROJECT, fake_token, git

CLAIM = "The API pins pydantic to 2.x."
URL = f"https://{PROJECT}.git"
# Each is the remote's configuration, and the name that a reader of its one line arrives at.
SPELLINGS = {
    "insteadOf": (
        '[url "https://example.org/"]\ninsteadOf = ex:\n[remote "origin"]\nurl = ex:acme/shop.git\n',
        "ex/acme/shop",
    ),
    "comment": (f'[remote "origin"]\n\turl = {URL} # main repo\n', f"{PROJECT}.git # main repo"),
    "include": ("[include]\npath = remotes\n", None),
}


def respell(project, spelling):
    git(project, "remote", "remove", "origin")
    (project / ".git/remotes").write_text(f'[remote "origin"]\nurl = {URL}\n')
    with open(project / ".git/config", "a") as config:
        config.write(SPELLINGS[spelling][0])


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_the_prompt_hook_finds_the_project_however_its_remote_is_spelt(machine, project, spelling):
    machine.remember(CLAIM)
    respell(project, spelling)
    assert CLAIM in reminder(machine)


@pytest.mark.parametrize("spelling", ["insteadOf", "comment"])
def test_claims_under_the_name_that_an_older_version_gave_still_reach_the_checkout(
    machine, project, spelling
):
    submission = machine.submit({"text": CLAIM, "kind": "decision"}, project=SPELLINGS[spelling][1])
    machine.run("promote", "--as", "codex", submission)
    respell(project, spelling)
    assert CLAIM in reminder(machine)


def test_a_second_hook_starts_no_git(machine, tmp_path):
    machine.remember(CLAIM)
    spy = tmp_path / "bin/git"
    spy.parent.mkdir()
    spy.write_text(f"#!/bin/sh\n: > '{tmp_path}/started'\nexit 1\n")
    spy.chmod(0o755)
    machine.spawn("hook", "--agent", "claude", stdin=event(machine, "UserPromptSubmit", session_id="first"))
    stdin, env = event(machine, "UserPromptSubmit"), {"PATH": str(spy.parent)}
    assert CLAIM in machine.spawn("hook", "--agent", "claude", stdin=stdin, env=env).stdout
    assert not (tmp_path / "started").exists()


@pytest.mark.parametrize("file", ["global", "included"])
def test_the_answer_follows_a_file_that_did_not_exist(machine, project, tmp_path, monkeypatch, file):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "global"))
    git(project, "config", "include.path", tmp_path / "included")
    assert identify(project, machine.store.machine).name == PROJECT
    (tmp_path / file).write_text('[url "https://example.net/"]\ninsteadOf = https://example.org/\n')
    assert identify(project, machine.store.machine).name == "example.net/acme/shop"


def test_the_last_answer_stands_while_git_refuses_the_configuration(machine, project):
    identify(project, machine.store.machine)
    with open(project / ".git/config", "a") as config:
        config.write("[broken\n")
    assert identify(project, machine.store.machine).name == PROJECT


def test_a_checkout_of_another_user_keeps_its_name(project, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert identify(project).name == PROJECT


def test_no_credential_is_kept(machine, project):
    git(project, "remote", "set-url", "origin", f"https://dev:{fake_token()}@{PROJECT}.git")
    assert identify(project, machine.store.machine).name == PROJECT
    kept = "".join(path.read_text() for path in Path(machine.store.machine.remotes_folder).iterdir())
    assert PROJECT in kept
    assert fake_token() not in kept


def test_the_stores_address_is_read_as_git_reads_it(machine):
    with open(machine.path / ".git/config", "a") as config:
        config.write(SPELLINGS["comment"][0])
    assert machine.store.remote == URL
    assert remote.configured_url(machine.store) == URL


def test_setting_the_remote_ignores_an_inherited_repository(machine, project, monkeypatch):
    monkeypatch.setenv("GIT_DIR", str(project / ".git"))
    remote.set_url(machine.store, "/srv/$HOME/memory.git")
    assert machine.store.remote == "/srv/$HOME/memory.git"
    assert os.environ["GIT_DIR"] == str(project / ".git")
    assert identify(project).name == PROJECT
