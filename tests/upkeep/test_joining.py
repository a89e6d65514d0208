"""Nothing personal reaches a remote that other people write to, unless the user says so."""

from pathlib import Path

import pytest

from tests.support import PROJECT, Machine, every_object, git, submission_text


@pytest.fixture
def carol(tmp_path, project):
    machine = Machine(tmp_path / "carol", "carol-pc", project, "carol@example.org")
    assert "Who can read it: only this machine" in machine.run("init").stdout
    machine.remember("The zanzibar plan.")
    return machine


@pytest.fixture
def dave(tmp_path, project, remote):
    machine = Machine(tmp_path / "dave", "dave-pc", project, "dave@example.org")
    machine.run("init", "--remote", remote)
    return machine


def test_a_store_with_content_is_merged_into_another_persons_only_on_request(carol, dave, remote):
    said = carol.run("init", "--remote", remote, exit_code=1).stderr
    for words in ("dave@example.org", "1 claim and 1 submission", "team join", "--merge"):
        assert words in said
    assert b"zanzibar" not in every_object(remote)
    assert carol.store.remote is None
    carol.run("init", "--remote", remote, "--merge")
    assert b"zanzibar" in every_object(remote)


@pytest.mark.parametrize("options", [[], ["--restore"], ["--adopt"]])
def test_a_remote_that_was_set_by_hand_is_refused_too(carol, dave, remote, options):
    carol.git("remote", "add", "origin", remote)
    assert "team join" in carol.run("sync", *options, exit_code=1).stderr
    carol.remember("More on zanzibar.")
    assert b"zanzibar" not in every_object(remote)


def test_a_teams_store_is_refused_even_if_nobody_else_has_written_to_it(carol, remote):
    carol.run("team", "join", remote)
    assert "a team" in carol.run("init", "--remote", remote, exit_code=1).stderr


def test_ones_own_machines_and_an_empty_store_merge(carol, dave, remote, tmp_path, project):
    laptop = Machine(tmp_path / "second", "dave-laptop", project, "dave@example.org")
    laptop.run("init")
    laptop.remember("Mine too.")
    laptop.run("init", "--remote", remote)
    newcomer = Machine(tmp_path / "erin", "erin-pc", project, "erin@example.org")
    newcomer.run("init")
    newcomer.run("init", "--remote", remote)
    assert len(newcomer.claims()) == 1


@pytest.mark.parametrize(
    "text",
    [
        submission_text("The zanzibar plan.", project=PROJECT, private=True),
        submission_text({"text": "The zanzibar plan.", "scope": "user"}, project=PROJECT),
        submission_text("The zanzibar plan.", project="example.org/other"),
        "The zanzibar plan, with no frontmatter.",
    ],
    ids=["private", "user", "unshared", "invalid"],
)
def test_a_commit_by_hand_cannot_carry_private_text_to_a_team(colleagues, remote, text):
    alice = colleagues[0]
    clone = Path(alice.store.machine.team_path("acme"))
    (clone / "inbox/pending/note.md").write_text(text)
    git(clone, "add", "--all")
    assert "stays out of the team's store" in git(clone, "commit", "-m", "By hand", check=False).stderr
    git(clone, "commit", "--no-verify", "-m", "By hand")
    alice.run("promote", "--store", clone, "--as", "codex", "--all", exit_code=None)
    alice.remember("Good work.")
    assert "--adopt" in alice.run("sync", exit_code=1).stderr
    alice.run("sync", "--adopt")
    assert b"zanzibar" not in every_object(remote)
    assert b"Good work." in every_object(remote)
    assert any("zanzibar" in path.read_text() for path in clone.glob(".git/curate/quarantine/*.md"))
    alice.run("verify")


def test_a_fit_submission_may_be_committed_by_hand(colleagues, project):
    alice, bob = colleagues
    clone = Path(alice.store.machine.team_path("acme"))
    (clone / "inbox/pending/note.md").write_text(submission_text("By hand.", cwd=str(project)))
    git(clone, "add", "--all")
    git(clone, "commit", "-m", "By hand")
    alice.run("sync")
    assert bob.json("sync")["received"]["submissions"] == 1


def test_a_personal_store_that_git_merged_into_a_teams_is_not_pushed(colleagues, remote):
    alice = colleagues[0]
    alice.remember("The zanzibar plan.", scope="user")
    clone = Path(alice.store.machine.team_path("acme"))
    git(clone, "fetch", "--quiet", alice.path, "main")
    git(
        clone, "merge", "--no-verify", "--allow-unrelated-histories", "-s", "ours", "-m", "Both", "FETCH_HEAD"
    )
    alice.run("sync", exit_code=1)
    assert b"zanzibar" not in every_object(remote)


def test_git_never_takes_the_personal_store_for_a_damaged_teams(colleagues, remote):
    alice = colleagues[0]
    team = alice.store.named("acme")
    Path(team.git_dir, "HEAD").write_text("")
    assert team.git.ask("rev-parse", "--absolute-git-dir") is None
