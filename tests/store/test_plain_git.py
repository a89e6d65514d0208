"""People use git itself in a store, and set it up in their own ways."""

import shutil

import pytest

from tests.hooks.support import reminder
from tests.support import PROJECT, Machine, commit_files, every_object, fake_token, git, submission_text

FACT = {"text": "The API pins pydantic.", "evidence": [{"file": "pyproject.toml", "quote": "pydantic>=2,<3"}]}


@pytest.mark.parametrize("path", ["inbox/pending/leak.md", "memory/MEMORY.md", "message"])
def test_a_secret_that_is_amended_into_our_commit_is_never_pushed(pair, remote, path):
    laptop, token = pair[0], fake_token()
    laptop.submit("Harmless.")
    message = laptop.git("log", "-1", "--format=%B")
    if path == "message":
        message = f"Use {token}\n{message}"
    else:
        (laptop.path / path).write_text(submission_text(f"Use {token}"))
    laptop.git("add", "--all")
    laptop.git("commit", "--amend", "--no-verify", "-m", message)
    assert "--adopt" in laptop.run("sync", exit_code=1).stderr
    laptop.run("protect", remote)
    assert "secret" in laptop.git("push", "origin", "main", check=False).stderr
    laptop.run("sync", "--adopt")
    assert token.encode() not in every_object(remote)
    assert [each["title"] for each in laptop.json("inbox")] == ["Harmless."]


def test_a_secret_as_the_host_name_is_never_committed(machine):
    words = ("submit", "--as", "claude", "--claim", "Hi.")
    assert "config host" in machine.run(*words, env={"CURATE_HOST": fake_token()}, exit_code=1).stderr
    assert fake_token().encode() not in every_object(machine.path)


def test_the_hooks_guard_a_plain_clone_and_outlast_the_cache(pair, remote, tmp_path, project, home):
    (home / ".gitconfig").write_text("[core]\nhooksPath = /dev/null\n")
    git(tmp_path, "clone", "--quiet", remote, "plain")
    plain = Machine(tmp_path / "plain", "third", project)
    plain.submit("First.")
    shutil.rmtree(plain.path / ".git/curate")
    plain.drop("leak.md", submission_text(fake_token()))
    plain.git("add", "--all")
    assert "secret" in plain.git("commit", "-m", "Leak", check=False).stderr
    assert plain.path.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("words", [["sync"], ["verify", "--repair"], ["init"]])
def test_a_repository_of_another_kind_is_left_alone(project, remote, words):
    git(project, "remote", "set-url", "origin", remote)
    mistaken, head = Machine(project, "laptop", project), git(project, "rev-parse", "main")
    mistaken.run("status")
    assert "no curate store" in mistaken.run(*words, exit_code=1).stderr
    assert (mistaken.head(), mistaken.git("status", "--porcelain"), git(remote, "branch")) == (head, "", "")
    assert not (project / ".git/hooks/pre-commit").exists()


def test_unusual_global_settings(tmp_path, project, remote, home):
    (home / ".gitconfig").write_text(
        "[i18n]\nlogOutputEncoding = UTF-16\n[safe]\nbareRepository = explicit\n"
    )
    laptop = Machine(tmp_path / "laptop", "laptop", project)
    laptop.run("protect", remote)
    laptop.run("init", "--remote", remote)
    laptop.remember("It is so.")
    assert laptop.json("status")["unpushed"] == 0
    laptop.assert_sound()


def test_status_tells_why_writes_are_refused(machine):
    machine.git("switch", "--quiet", "--create", "other")
    assert "switch main" in machine.run("status").stdout


def test_a_submission_that_was_committed_by_hand_finds_its_project(machine, project):
    machine.remember("The checkout is known from here on.")
    commit_files(machine.path, {"inbox/pending/note.md": submission_text(FACT, cwd=str(project))})
    claim = machine.json("promote", "--as", "codex")["claims"][0]
    assert (claim["project"], claim["state"]) == (PROJECT, "active")


def test_a_project_keeps_its_claims_when_it_gains_a_remote(machine, project):
    git(project, "remote", "remove", "origin")
    claim = machine.remember(**FACT, kind="fact")
    git(project, "remote", "add", "origin", f"https://{PROJECT}.git")
    commit_files(project, {"pyproject.toml": "dependencies = []\n"})
    assert "UNCONFIRMED" in reminder(machine, prompt="Which pydantic does the API pin?")
    assert [each["id"] for each in machine.json("list", "--project", ".")] == [claim]
    machine.run("maintain", "--as", "codex")
    assert machine.claims()[claim]["cause"] == "broken"
