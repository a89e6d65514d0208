"""`remember`, `edit`, and decisions by filter."""

import pytest

from tests.curation.test_claims import PINNED, decide
from tests.curation.test_review import on_a_terminal
from tests.support import Machine, commit_files, fake_token

LIMITS = {"when": "on docs branches", "valid_until": "2999-01-01"}
RICH = {**PINNED, **LIMITS, "detail": "See the lock file.", "key": "pydantic", "rule": {"forbidden": ["v1"]}}


def texts(machine):
    return sorted(each["text"] for each in machine.json("list"))


def test_remember_makes_an_active_decision_of_the_owner_and_prints_no_path(machine):
    said = machine.run("remember", "Use pnpm.", "--topic", "tools").stdout
    [claim] = machine.json("list")
    assert (claim["kind"], claim["topic"], claim["state"]) == ("decision", "tools", "active")
    assert (claim["submitted_by"], claim["decided_by"]) == ("owner", "owner")
    assert ".md" not in said
    assert machine.json("inbox") == []
    assert "already known" in machine.run("remember", "Use pnpm.", exit_code=1).stderr
    assert "contradiction" in machine.run("remember", "Never use pnpm.").stderr
    assert fake_token() not in machine.run("remember", f"Use {fake_token()}", exit_code=1).output


def test_what_cannot_be_promoted_is_said_to_wait(machine):
    machine.run("remember", "Use pnpm.", "--key", "installer")
    refusal = machine.run("remember", "Use yarn.", "--key", "installer", exit_code=3).stderr
    assert f"waits in the inbox as {machine.json('inbox')[0]['id'][:10]}" in refusal


def test_remember_follows_the_sharing_of_a_project(colleagues):
    alice, _ = colleagues
    assert alice.json("remember", "Use pnpm.")["claims"][0]["store"] == "acme"
    assert alice.json("remember", "Use vim.", "--private")["claims"][0]["store"] == "personal"
    assert len(decide(alice, "archive", "--project", ".", "--yes")["stores"]) == 2
    decide(alice, "undo")
    assert texts(alice) == ["Use pnpm.", "Use vim."]


def test_an_edit_changes_nothing_but_what_it_is_given(machine):
    made = machine.remember("It pins pydantc.", **RICH)
    old = machine.claims()[made]
    new = decide(machine, "edit", old["id"], "--claim", "It pins pydantic.")["claims"][0]
    differing = {name for name in old if old[name] != new[name]}
    assert differing == {"id", "text", "created_at", "decided_at", "record"}
    assert not decide(machine, "edit", new["id"], "--claim", "It pins pydantic.")["changed"]
    said = machine.run("edit", "--as", "owner", new["id"], "--when", "").stdout
    assert "when: on docs branches -> none" in said
    assert [(each["id"], each["when"]) for each in machine.json("list")] == [(new["id"], "")]
    machine.assert_sound()


def test_an_edit_neither_lifts_a_doubt_nor_a_demotion(machine, project):
    commit_files(project, {"a.py": "def run():\n    pool = 20\n    return pool\n"})
    claim = machine.remember("The pol is 20.", kind="fact", evidence=[{"file": "a.py", "quote": "pool = 20"}])
    commit_files(project, {"a.py": "def run():\n    pool = 20\n    pool *= 2\n    return pool\n"})
    claim = decide(machine, "edit", claim, "--claim", "The pool is 20.")["claims"][0]["id"]
    assert machine.json("list")[0]["doubt"]
    decide(machine, "demote", claim, "--reason", "Doubled.")
    edited = decide(machine, "edit", claim, "--file", "a.py", "--quote", "pool *= 2")["claims"][0]
    assert (edited["state"], edited["reason"]) == ("UNCONFIRMED", "Doubled.")


def test_an_edit_cannot_make_an_unproven_fact_active(machine):
    unproven = decide(machine, "edit", machine.remember("It is fast."), "--kind", "fact")["claims"][0]
    assert unproven["state"] == "UNCONFIRMED"
    assert (
        decide(machine, "edit", unproven["id"], "--claim", "It is quick.")["claims"][0]["cause"]
        == "unverified"
    )
    pinned = machine.remember("It pins pydantic.", **PINNED)
    assert (
        decide(machine, "edit", pinned, "--file", "deploy.sh", "--quote", "x")["claims"][0]["cause"]
        == "broken"
    )


def test_the_editor_opens_again_with_what_was_typed(machine):
    claim = machine.remember("It pins pydantc.", **RICH)
    decide(machine, "edit", claim, exit_code=2)
    editor = "sed -i -e s/pydantc/pydantic/ -e /^when/d -e s/fcat/fact/ -e t -e s/fact/fcat/"
    status, output = on_a_terminal(machine, ["edit", "--as", "owner", claim], "y\n", editor)
    assert status == 0, output
    assert "again?" in output
    [new] = machine.json("list")
    assert (new["text"], new["when"], new["evidence"]) == ("It pins pydantic.", "", PINNED["evidence"])


def test_supersede_keeps_the_limits_and_names_what_it_leaves(machine):
    old = machine.remember("It pins pydantic 2.", **RICH)
    outcome = decide(machine, "supersede", old, "--claim", "It pins pydantic 3.")
    new = outcome["claims"][0]
    assert {name: new[name] for name in LIMITS} == LIMITS
    assert "detail, evidence, rule" in outcome["notes"][0]
    assert not decide(machine, "supersede", new["id"], "--claim", new["text"])["changed"]
    told = decide(machine, "supersede", new["id"], "--claim", "It pins 4.", "--when", "", "--valid-until", "")
    assert not any(told["claims"][0][name] for name in LIMITS)


def test_a_filter_is_counted_and_confirmed(machine):
    for text, topic in [("Use pnpm.", "old"), ("Deploy on Fridays.", "old"), ("Write tests.", "new")]:
        machine.run("remember", text, "--topic", topic)
    archive = ["archive", "--as", "owner", "--topic", "old"]
    assert "2 claims" in machine.run(*archive, exit_code=1).stderr
    machine.run(*archive, "--dry-run")
    machine.run(*archive, "abcd", exit_code=2)
    machine.run("archive", "--as", "owner", "--yes", exit_code=2)
    assert on_a_terminal(machine, archive, "n\n", "")[0] == 1
    assert len(texts(machine)) == 3
    assert on_a_terminal(machine, archive, "y\n", "")[0] == 0
    assert texts(machine) == ["Write tests."]
    machine.submit({"text": "Use tabs.", "kind": "preference"})
    machine.submit("It is fast.")
    decide(machine, "reject", "--kind", "fact", "--reason", "No.", "--yes")
    assert [each["title"] for each in machine.json("inbox")] == ["Use tabs."]


def test_promoting_all_leaves_what_contradicts_an_active_claim(machine):
    active = machine.remember("Use pnpm.")
    machine.submit({"text": "Write tests first.", "kind": "decision"})
    denial = machine.submit({"text": "Never use pnpm.", "kind": "decision"})
    [left] = decide(machine, "promote", "--all")["left"]
    assert left["id"] == denial
    assert active[:10] in left["why"]
    assert texts(machine) == ["Use pnpm.", "Write tests first."]


def test_rejecting_a_correction_leaves_the_original_and_can_be_taken_back(machine):
    original = machine.submit("It is fast.")
    correction = machine.submit("It is slow.", supersedes_submission=original)
    decide(machine, "reject", correction, "--reason", "No.")
    assert [each["id"] for each in machine.json("inbox")] == [original]
    decide(machine, "restore", correction)
    assert len(machine.json("inbox")) == 2


def test_what_is_said_in_the_home_folder_is_about_the_person(machine, home):
    Machine(machine.path, machine.host, home).run("remember", "Answer in German.")
    assert [claim["scope"] for claim in machine.json("list")] == ["user"]


@pytest.mark.parametrize(("lead", "exit_code"), [("Hi ", 1), ("Go \U0001f3f4", 0)])
def test_tag_characters_pass_only_as_a_flag(machine, lead, exit_code):
    machine.run(
        "remember", lead + "".join(chr(0xE0000 + ord(each)) for each in "gbsct\x7f"), exit_code=exit_code
    )


def test_what_a_team_would_refuse_does_not_wait_in_its_inbox(colleagues):
    alice, _ = colleagues
    alice.run("remember", "Use pnpm.", "--key", "installer")
    alice.run("remember", "Use yarn.", "--key", "installer", exit_code=3)
    assert alice.json("inbox") == []


def test_remember_hears_that_a_project_is_shared_no_longer(colleagues):
    alice, bob = colleagues
    bob.run("team", "unshare", "--as", "owner", "acme")
    assert alice.json("remember", "Use pnpm.")["claims"][0]["store"] == "personal"
