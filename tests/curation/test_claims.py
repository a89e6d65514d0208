from tests.support import commit_files

PINNED = {"kind": "fact", "evidence": [{"file": "pyproject.toml", "quote": "pydantic>=2,<3"}]}


def decide(machine, command, *arguments, **options):
    return machine.json(command, "--as", "codex", *arguments, **options)


def test_new_wording_takes_the_old_claims_place_but_not_its_evidence(machine):
    old = machine.remember("It pins pydantic 2.", topic="deps", key="pydantic", tier=1, **PINNED)
    new = decide(machine, "supersede", old, "--claim", "It pins pydantic 3.")["claims"][0]
    assert (new["topic"], new["key"], new["tier"], new["evidence"], new["state"]) == (
        "deps",
        "pydantic",
        1,
        [],
        "UNCONFIRMED",
    )
    assert machine.claims()[old]["replaced_by"] == new["id"]
    assert not decide(machine, "supersede", old, "--claim", "It pins pydantic 3.")["changed"]
    decide(machine, "supersede", old, "--claim", "It pins pydantic 4.", exit_code=3)
    assert [each["id"] for each in machine.json("list")] == [new["id"]]


def test_superseding_without_new_words_changes_only_the_given_fields(machine):
    old = machine.remember("It pins pydantic 2.", **PINNED)
    new = decide(machine, "supersede", old, "--topic", "deps")["claims"][0]
    assert (new["text"], new["topic"], new["state"]) == ("It pins pydantic 2.", "deps", "active")


def test_aliases_are_given_at_submission_or_promotion_and_outlive_a_rewording(machine):
    machine.run(
        "submit", "--as", "claude", "--claim", "Use Mailpit.", "--alias", "no email", "--alias", "smtp"
    )
    [first] = decide(machine, "promote")["claims"]
    machine.run("submit", "--as", "claude", "--claim", "Use pnpm.")
    [second] = decide(machine, "promote", "--alias", "add a library")["claims"]
    assert (first["aliases"], second["aliases"]) == (["no email", "smtp"], ["add a library"])
    third = decide(machine, "supersede", first["id"], "--claim", "Use MailHog.")["claims"][0]
    assert (third["text"], third["aliases"]) == ("Use MailHog.", first["aliases"])
    assert decide(machine, "supersede", third["id"], "--alias", "")["claims"][0]["aliases"] == []


def test_several_claims_are_superseded_by_one_that_is_current(machine):
    one, two, kept = (machine.remember(text) for text in ("One.", "Two.", "Both."))
    decide(machine, "supersede", one, "--by", one, exit_code=1)
    decide(machine, "supersede", one, two, "--by", kept)
    decide(machine, "supersede", kept, "--by", one, exit_code=1)
    assert sorted(each["id"] for each in machine.json("show", kept)["replaced"]) == sorted([one, two])
    for command in ("confirm", "demote", "archive", "restore"):
        assert kept[:10] in machine.run(command, "--as", "codex", one, exit_code=1).stderr


def test_a_fact_is_confirmed_by_checks_or_by_the_curators_word(machine):
    claim = machine.remember("It pins pydantic.", kind="fact")
    assert "--verified" in machine.run("confirm", "--as", "codex", claim, exit_code=1).stderr
    confirmed = decide(machine, "confirm", claim, "--verified", "Read the lock file.")["claims"][0]
    assert (confirmed["state"], confirmed["verified_how"], confirmed["verified_on"]) == (
        "active",
        "Read the lock file.",
        "laptop",
    )
    assert not decide(machine, "confirm", claim, "--verified", "Read the lock file.")["changed"]
    decide(machine, "confirm", claim, "--file", "pyproject.toml", "--quote", "django", exit_code=1)
    checked = decide(machine, "confirm", claim, "--file", "pyproject.toml", "--quote", "pydantic")["claims"][
        0
    ]
    assert (checked["verified_how"], checked["evidence"][0]["quote"]) == ("", "pydantic")


def test_any_kind_of_claim_can_be_demoted_and_confirmed(machine):
    claim = machine.remember("We use tabs.")
    assert decide(machine, "demote", claim, "--reason", "Disputed.")["claims"][0]["state"] == "UNCONFIRMED"
    assert "UNCONFIRMED (Disputed.): We use tabs." in machine.index()
    assert not decide(machine, "demote", claim, "--reason", "Disputed.")["changed"]
    assert decide(machine, "confirm", claim)["claims"][0]["state"] == "active"


def test_a_restored_claim_is_as_it_was_unless_its_evidence_broke(machine, project):
    claims = [
        machine.remember("By word.", "--verified", "Looked.", kind="fact"),
        machine.remember("Never verified.", kind="fact"),
        machine.remember("It pins pydantic 2.", **PINNED),
        machine.remember("Demoted."),
    ]
    decide(machine, "demote", claims[3])
    decide(machine, "archive", *claims)
    assert (machine.json("list"), decide(machine, "archive", *claims)["changed"]) == ([], False)
    commit_files(project, {"pyproject.toml": "nothing\n"})
    restored = decide(machine, "restore", *claims)["claims"]
    assert [each["cause"] for each in restored] == ["", "unverified", "broken", "demoted"]
    assert not decide(machine, "restore", *claims)["changed"]
    machine.assert_sound()


def test_restoring_cannot_take_a_key_that_is_held(machine):
    old = machine.remember("Redis.", key="cache")
    decide(machine, "archive", old)
    machine.remember("Valkey.", key="cache")
    decide(machine, "restore", old, exit_code=3)


def test_records_never_change(machine):
    claim = machine.remember("It is so.")
    for command in ("demote", "confirm", "archive", "restore"):
        decide(machine, command, claim)
    changes = machine.git(
        "log", "--format=", "--name-status", "--no-renames", "--", "memory/rollout_summaries"
    ).split()[::2]
    assert changes == ["A"] * 6


def test_a_wrong_id_is_explained(machine):
    claim = machine.remember("It is so.")
    submission = machine.claims()[claim]["submission"]
    assert "is a submission" in machine.run("archive", "--as", "codex", submission, exit_code=1).stderr
    for typed in ("ffffffff", "%", "", claim[:3]):
        assert "There is no claim" in machine.run("archive", "--as", "codex", typed, exit_code=1).stderr
    assert decide(machine, "archive", f"[{claim[:10].upper()}]")["changed"]


def test_a_claim_whose_replacement_was_archived_can_be_restored(machine):
    old = machine.remember("Old.")
    new = machine.json("supersede", "--as", "codex", old, "--claim", "New.")["claims"][0]["id"]
    machine.run("restore", "--as", "codex", old, exit_code=1)
    machine.run("archive", "--as", "codex", new)
    machine.run("restore", "--as", "codex", old)
    assert [claim["text"] for claim in machine.json("list")] == ["Old."]


def test_options_are_not_dropped_for_words_that_exist(machine):
    twin, other = machine.remember("Port is 80."), machine.remember("Port is 81.")
    words = ("supersede", "--as", "codex", other, "--claim", "Port is 80.")
    assert twin[:10] in machine.run(*words, "--tier", "1", exit_code=1).stderr
    assert machine.json(*words)["claims"][0]["id"] == twin


def test_another_flag_condition_or_rule_is_another_claim(machine):
    machine.remember("Use git branch -d.", when="merged")
    machine.remember("Use git branch -D.", when="merged")
    machine.remember("Use git branch -d.", when="abandoned")
    machine.remember("Use git branch -d.", rule={"forbidden": ["-D"], "example_blocks": ["-D"]})
    machine.run("maintain", "--as", "codex")
    assert len(machine.json("list")) == 4
    said = machine.run("submit", "--as", "claude", "--claim", "use git  branch -D", exit_code=1).stderr
    assert "--replaces" in said
