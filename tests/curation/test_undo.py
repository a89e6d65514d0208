from tests.curation.test_claims import PINNED, decide

KEPT = ("text", "state", "cause", "topic", "evidence", "verified_at", "verified_how")


def memory(machine):
    claims = {each["id"]: [each[name] for name in KEPT] for each in machine.json("list")}
    return (
        claims,
        [each["id"] for each in machine.json("inbox")],
        machine.json("alias"),
        machine.json("actor"),
    )


def test_each_decision_is_taken_back_and_a_second_undo_makes_it_again(machine):
    claim = machine.remember("It pins pydantic.", **PINNED)
    waiting = machine.submit({"text": "It pins nothing.", "kind": "decision", "replaces": [claim]})
    before = memory(machine)
    for command, *arguments in [
        ("promote", waiting),
        ("reject", waiting, "--reason", "No."),
        ("edit", claim, "--claim", "It pins pydantic 2."),
        ("edit", claim, "--topic", "deps"),
        ("supersede", claim, "--claim", "It pins django."),
        ("confirm", claim, "--file", "deploy.sh", "--quote", "exit 0"),
        ("demote", claim),
        ("archive", claim),
        ("alias", "example.org/me/shop", "example.org/acme/shop"),
        ("actor", "claude", "curator"),
    ]:
        machine.run(command, "--as", "owner", *arguments)
        after = memory(machine)
        machine.run("undo", "--as", "owner")
        assert memory(machine) == before != after, command
    machine.run("undo", "--as", "codex", exit_code=1)
    machine.run("undo", "--as", "owner")
    assert memory(machine) == after
    machine.assert_sound()


def test_what_was_remembered_does_not_land_in_the_inbox_and_can_be_said_again(machine):
    assert "curate log" in machine.run("undo", "--as", "owner", exit_code=1).stderr
    machine.run("remember", "Use pnpm.")
    decide(machine, "undo")
    assert machine.json("list") == machine.json("inbox") == []
    assert machine.json("remember", "Use pnpm.")["claims"][0]["state"] == "active"


def test_a_whole_bulk_promotion_is_taken_back_and_is_then_not_routine_for_others(machine):
    for text in ("Use pnpm.", "Write tests first."):
        machine.submit({"text": text, "kind": "decision"})
    decide(machine, "promote", "--all")
    machine.run("undo", "--as", "owner")
    assert len(decide(machine, "promote", "--all")["left"]) == 2
    assert [each["state"] for each in machine.json("promote", "--as", "owner", "--all")["claims"]] == [
        "active"
    ] * 2


def test_a_move_is_taken_back_in_both_stores(colleagues):
    alice, _ = colleagues
    claim = alice.json("remember", "Use pnpm.", "--private")["claims"][0]["id"]
    decide(alice, "move", claim, "--to", "acme")
    decide(alice, "undo")
    assert [(each["id"], each["store"]) for each in alice.json("list")] == [(claim, "personal")]


def test_undo_is_refused_after_more_has_happened_and_for_a_redaction(pair):
    laptop, desktop = pair
    claim = laptop.remember("Use pnpm.")
    decide(desktop, "demote", claim)
    assert "demote by codex on desktop" in laptop.run("undo", "--as", "owner", exit_code=3).stderr
    laptop.run("redact", "--as", "owner", claim)
    assert "for good" in laptop.run("undo", "--as", "owner", exit_code=1).stderr


def test_an_edit_that_was_undone_and_redacted_cannot_be_made_again(machine):
    edit = ("edit", machine.remember("Use pnpm."), "--claim", "Use zorblax.")
    leaked = decide(machine, *edit)["claims"][0]["id"]
    decide(machine, "undo")
    machine.run("redact", "--as", "owner", leaked)
    assert "redacted" in decide(machine, *edit, exit_code=1)["error"]["message"]
    assert [each["text"] for each in machine.json("list")] == ["Use pnpm."]
    assert machine.git("grep", "zorblax", check=False).stdout == ""
