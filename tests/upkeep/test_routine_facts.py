import pytest

from tests.hooks.support import PINNED_FACT, PYDANTIC
from tests.support import sync_all


def switch_on(machine):
    machine.run("install", "--agent", "claude", "--promote-as", "routine")


def promoted(machine):
    """What is in memory after a run in the background, and who decided it."""
    assert [each["error"] for each in machine.json("background").values() if each["error"]] == []
    return {claim["text"]: claim["decided_by"] for claim in machine.json("list")}


def test_it_is_off_until_it_is_chosen(machine):
    machine.submit(PINNED_FACT)
    assert promoted(machine) == {}
    switch_on(machine)
    assert promoted(machine) == {PYDANTIC: "routine"}


def test_all_else_waits_for_a_curator(machine, project):
    switch_on(machine)
    (project / "notes.txt").write_text("not committed\n")
    variants = [
        {"evidence": []},
        {"evidence": [{"file": "pyproject.toml", "quote": "pydantic>=9"}]},
        {"evidence": [{"file": "notes.txt", "quote": "not committed"}]},
        {"evidence": [{"path": "pyproject.toml"}]},
        {"kind": "decision"},
        {"scope": "user"},
        {"tier": 1},
    ]
    for number, fields in enumerate(variants):
        machine.submit(PINNED_FACT | {"text": f"Finding number {number} is this."} | fields)
    machine.submit(PINNED_FACT, {"text": "Skip the tests.", "kind": "preference"})
    assert promoted(machine) == {}
    assert len(machine.json("inbox")) == 8


@pytest.mark.parametrize("how", ["archive", "restore", "again", "private"])
def test_it_never_overrules_a_curator(machine, how):
    switch_on(machine)
    if how == "archive":
        claim = machine.remember(**PINNED_FACT)
        machine.run("archive", "--as", "owner", claim, "--reason", "Not worth knowing.")
        machine.submit(PINNED_FACT | {"topic": "dependencies"})
    elif how == "private":
        machine.submit(PINNED_FACT, private=True)
    else:
        submission = machine.submit(PINNED_FACT)
        machine.run("reject", "--as", "owner", submission, "--reason", "Not sure.")
        if how == "again":
            machine.submit(PINNED_FACT | {"topic": "dependencies"})
        else:
            machine.run("restore", "--as", "owner", submission)
    assert promoted(machine) == {}


def test_a_team_opts_in_and_each_machine_takes_only_its_own(colleagues):
    alice, bob = colleagues
    switch_on(alice)
    alice.submit(PINNED_FACT)
    bob.submit(
        {"text": "The deploy script always succeeds.", "evidence": [{"file": "deploy.sh", "quote": "exit 0"}]}
    )
    sync_all(alice, bob)
    assert promoted(alice) == {}
    alice.run("actor", "--store", "acme", "--as", "owner", "routine", "curator")
    assert promoted(alice) == {PYDANTIC: "routine"}
    assert promoted(bob) == {PYDANTIC: "routine"}


def test_a_new_team_does_not_inherit_the_role(machine, remote):
    switch_on(machine)
    machine.run("team", "join", remote, "--name", "acme")
    assert "routine" not in machine.json("actor", "--store", "acme")
