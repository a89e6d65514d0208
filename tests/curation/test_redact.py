from pathlib import Path

import pytest

from tests.support import every_object, git, sync_all

# No scanner can know this one, so it slips through. As its own stem, it would show in the index too.
LEAK = "zwieback"


def files_holding(folder, word=LEAK):
    return [
        str(path)
        for path in folder.rglob("*")
        if path.is_file() and word.encode() in path.read_bytes() + bytes(path)
    ]


def in_tree(machine):
    return LEAK in machine.git("ls-files") or machine.git("grep", "-l", LEAK, "main", check=False).stdout


@pytest.fixture
def leaked(pair):
    submission = pair[0].submit(
        {"text": f"The door opens to {LEAK}.", "kind": "decision"}, {"text": "Harmless.", "kind": "decision"}
    )
    claims = [claim["id"] for claim in pair[0].json("promote", "--as", "codex", submission)["claims"]]
    pair[0].run("demote", "--as", "codex", *claims, "--reason", "Doubted.")
    sync_all(*pair)
    return claims


def test_redacting_drops_the_text_everywhere_and_keeps_the_rest(pair, leaked):
    secret, harmless = leaked
    before = pair[0].claims()[harmless]
    pair[0].run("redact", "--as", "codex", secret, exit_code=1)
    pair[0].run("redact", "--as", "owner", secret, "--reason", "A door code.")
    sync_all(*pair)
    for each in pair:
        assert not in_tree(each)
        assert each.claims()[harmless] | {"record": ""} == before | {"record": ""}
        said = [
            each.run(*words).output
            for words in (
                ["show", secret],
                ["log"],
                ["list", "--all", "--as-of", "main~2"],
                ["search", "--all", "door"],
            )
        ]
        assert LEAK not in "".join(said)
        each.assert_sound()
    assert [event["action"] for event in pair[1].json("show", secret)["history"]] == [
        "submit",
        "promote",
        "demote",
        "redact",
    ]
    assert not pair[1].json("redact", "--as", "owner", secret)["changed"]
    pair[1].run("restore", "--as", "owner", secret, exit_code=1)


def test_a_curators_words_can_be_redacted_without_undoing_the_decision(machine):
    claim = machine.remember("Harmless.")
    record = machine.json("demote", "--as", "codex", claim, "--reason", f"Try {LEAK}.")["records"][0]
    machine.run("redact", "--as", "owner", record)
    assert not in_tree(machine)
    assert machine.claims()[claim]["state"] == "UNCONFIRMED"
    machine.assert_sound()


def test_a_pending_submission_can_be_redacted(machine):
    submission = machine.submit(f"It is {LEAK}.")
    machine.run("redact", "--as", "owner", submission)
    assert (bool(in_tree(machine)), machine.json("inbox")) == (False, [])
    machine.run("promote", "--as", "codex", submission, exit_code=1)
    machine.assert_sound()


def test_what_another_machine_wrote_meanwhile_is_found_and_dropped(pair, leaked):
    pair[0].run("redact", "--as", "owner", "--offline", leaked[0])
    pair[1].run("archive", "--as", "codex", leaked[0])
    sync_all(*pair)
    assert "curate redact" in pair[0].run("verify", exit_code=1).stdout
    pair[0].run("redact", "--as", "owner", leaked[0])
    assert not in_tree(pair[0])
    pair[0].assert_sound()


def test_the_documented_procedure_removes_a_secret_from_every_machine(pair, leaked, remote):
    laptop, desktop = pair
    unpushed = desktop.json(
        "supersede", "--as", "codex", "--offline", leaked[0], "--claim", "Ask for the code."
    )["claims"][0]["id"]
    waiting = desktop.submit("Also unpushed.")

    Path(laptop.store.local("cache-0.sqlite")).write_text(f"Another version's cache, with {LEAK}.")
    laptop.run("redact", "--as", "owner", leaked[0])
    laptop.git(
        "push",
        "--force",
        "origin",
        laptop.git("commit-tree", "-m", "Start anew", "main^{tree}") + ":refs/heads/main",
    )
    git(remote, "gc", "--quiet", "--prune=now")
    assert "--adopt" in desktop.run("sync", exit_code=1).stderr
    for each in (laptop, desktop):
        each.run("sync", "--adopt")
    laptop.run("sync")

    assert laptop.tree() == desktop.tree()
    assert {unpushed, leaked[1]} == {claim["id"] for claim in laptop.json("list")}
    assert [each["id"] for each in laptop.json("inbox")] == [waiting]
    for folder in (laptop.path, desktop.path, remote):
        assert LEAK.encode() not in every_object(folder)
        assert files_holding(folder) == []
    desktop.assert_sound()


def test_the_same_words_go_wherever_they_stand(machine):
    text = f"It is {LEAK}."
    machine.run("reject", "--as", "codex", machine.submit(text), "--reason", "Not yet.")
    first = machine.remember(text)
    second = machine.json("supersede", "--as", "codex", first, "--topic", "doors")["claims"][0]["id"]
    machine.run("redact", "--as", "owner", second)
    assert not in_tree(machine)
    machine.assert_sound()
