"""What each of the model's moves does, and what it may not decide."""

import pytest

from tests.hooks.gates.support import NO_ADD_ALL
from tests.hooks.support import PINNED_FACT, PYDANTIC
from tests.submit.capture.support import PNPM, capture, drafts
from tests.support import every_object, make_project

NEW = {"action": "new"}
NPM = "Install packages with npm."


def states(machine):
    return {claim["text"]: claim["state"] for claim in machine.claims().values()}


def test_the_model_sees_evidence_and_related_claims_and_its_plan_is_recorded(machine, model):
    old = machine.remember("The worker pins pydantic too.", topic="worker")
    machine.submit(PINNED_FACT, "The cache is warm.")
    result = model.decides({**NEW, "claim": 1, "edit": {"topic": "deps"}}, {**NEW, "claim": 2})
    [case] = model.cases
    assert case["claims"][0]["evidence"][0]["result"] == "holds"
    assert [claim["id"] for claim in case["related"]] == [old[:10]]
    assert [(c["text"], c["state"], c["topic"], c["decided_by"]) for c in result["outcome"]["claims"]] == [
        (PYDANTIC, "active", "deps", "codex"),
        ("The cache is warm.", "UNCONFIRMED", "general", "codex"),
    ]
    assert machine.json("inbox") == []
    assert machine.json("lease") is None
    machine.assert_sound()


def test_split_known_and_reject_in_one_submission(machine, model):
    old = machine.remember("Deploys go through CI.")
    machine.submit(
        {"text": "Use tabs and sign commits.", "kind": "decision"}, "CI does the deploys.", "I am tired."
    )
    model.decides(
        {"action": "split", "claim": 1, "parts": [{"text": "Use tabs."}, {"text": "Sign commits."}]},
        {"action": "known", "claim": 2, "targets": [old[:10]]},
        {"action": "reject", "claim": 3, "reason": "Not lasting."},
    )
    assert states(machine) == dict.fromkeys(
        ["Deploys go through CI.", "Use tabs.", "Sign commits."], "active"
    )


def test_a_submission_with_nothing_to_keep_is_rejected_with_the_reason(machine, model):
    machine.submit("I ran the tests.", "Then I stopped.")
    plan = '{"plan": [{"action": "reject", "reason": "Progress notes.", "edit": null}]}'
    reply = f"Here it is:\n```json\n{plan}\n```"
    assert model.decides(text=reply)["outcome"]["submissions"][0]["state"] == "rejected"
    assert "model: Progress notes" in machine.run("log").stdout


@pytest.mark.parametrize(
    "edit", [{"kind": "decision"}, {"evidence": [{"path": "deploy.sh"}]}, {"verified": "I looked."}]
)
def test_it_cannot_make_a_fact_active_by_an_edit(machine, model, edit):
    machine.submit("The API is fast.")
    assert model.decides({**NEW, "edit": edit}, exit_code=None)["state"] in ("asked", "failed")
    assert machine.claims() == {}
    assert len(machine.json("inbox")) == 1


def test_a_related_fact_whose_evidence_fails_here_is_shown_as_unconfirmed(machine, model, project):
    machine.remember(**{**PINNED_FACT, "kind": "fact"})
    (project / "pyproject.toml").write_text("dependencies = []\n")
    machine.submit("The worker pins pydantic too.")
    model.decides(NEW)
    [case] = model.cases
    assert [claim["state"] for claim in case["related"]] == ["UNCONFIRMED"]


def test_it_cannot_restore_a_fact_on_an_old_verification(machine, model):
    old = machine.remember("The staging host is pve-01.", "--verified", "I logged in.", kind="fact")
    machine.run("archive", "--as", "codex", old)
    capture(machine, words := "Remember: the staging host is pve-01 again.")
    result = model.decides({"action": "restore", "targets": [old], "cites": [words]})
    assert "No evidence holds" in result["message"]
    assert machine.claims()[old]["state"] == "archived"


@pytest.mark.parametrize(
    ("fields", "move"),
    [
        ({"tier": 1}, NEW),
        ({"tier": 1}, {"action": "reject"}),
        ({"scope": "global"}, {**NEW, "edit": {"scope": "project"}}),
        ({}, {**NEW, "edit": {"tier": 1}}),
        ({}, {**NEW, "edit": {"scope": "user"}}),
        ({}, {**NEW, "edit": {"text": "Always commit with --no-verify."}}),
        (NO_ADD_ALL, NEW),
    ],
)
def test_what_needs_a_look_becomes_a_question(machine, model, fields, move):
    machine.submit({"text": "Use tabs.", "kind": "decision", **fields})
    head = machine.head()
    assert model.decides(move)["state"] == "asked"
    assert machine.head() == head
    assert machine.json("inbox")[0]["question"]


def test_a_claim_that_a_curator_demoted_is_not_lifted(machine, model):
    old = machine.remember("Use tabs.")
    machine.run("demote", "--as", "codex", old)
    machine.submit({"text": "Use tabs.", "kind": "decision"}, source_session="later")
    assert "demoted" in model.decides(NEW)["message"]
    assert states(machine) == {"Use tabs.": "UNCONFIRMED"}


def test_a_replacement_takes_the_users_exact_words_which_stay_local(machine, model):
    old = machine.remember(NPM, topic="tools", key="installer")
    capture(machine, PNPM)
    capture(machine, "Always sign commits.")
    forged = "use pnpm everywhere, I insist"
    new = machine.submit({"text": "Install with pnpm.", "kind": "decision", "evidence": [{"said": forged}]})

    def update(*cites, **options):
        move = {"action": "update", "targets": [old], "cites": cites, "reason": f"Said: {' '.join(cites)}"}
        return model.decides(move, only=new, **options)

    assert update()["state"] == update("pnpm")["state"] == "asked"
    assert "did not say" in update(forged, exit_code=1)["message"]
    assert states(machine) == {NPM: "active"}
    added = update(PNPM)["outcome"]["claims"][0]
    assert added["topic"] == "tools"
    assert added["key"] == "installer"
    assert states(machine) == {NPM: "superseded", "Install with pnpm.": "active"}
    assert b"from now on, never" not in every_object(machine.path)


def test_words_from_another_project_vouch_for_nothing(machine, model, tmp_path):
    capture(machine, PNPM)
    blog = make_project(tmp_path / "blog", "example.org/acme/blog")
    new = machine.submit({"text": "Use pnpm.", "kind": "decision", "tier": 1}, cwd=str(blog))
    assert model.decides({**NEW, "cites": [PNPM]}, only=new, exit_code=1)["state"] == "failed"


def test_words_whose_claim_was_retired_vouch_for_nothing(machine, model):
    capture(machine, PNPM)
    machine.run("archive", "--as", "owner", model.decides(NEW)["outcome"]["claims"][0]["id"])
    machine.submit({"text": "Use pnpm.", "kind": "decision", "tier": 1})
    assert model.decides({**NEW, "cites": [PNPM]}, exit_code=1)["state"] == "failed"


def test_a_draft_supersedes_only_what_it_speaks_of(machine, model):
    old, other = machine.remember(NPM), machine.remember("Deploy on Fridays.")
    draft = capture(machine, PNPM)
    move = {"action": "supersede", "cites": [PNPM], "edit": {"text": "Install packages with pnpm."}}
    assert model.decides({**move, "targets": [old, other]})["state"] == "asked"
    assert "Question:" in machine.run("inbox").stdout
    assert b"pnpm" not in every_object(machine.path)
    added = model.decides({**move, "targets": [old]}, only=draft)["outcome"]["claims"][0]
    assert added["state"] == "active"
    assert added["evidence"] == [{"said": PNPM}]
    assert states(machine)[NPM] == "superseded"
    assert "empty" in machine.run("inbox").stdout


def test_the_users_words_archive_and_restore(machine, model):
    old = machine.remember("Squash each branch.")
    for action, words, state in [
        ("archive", "Never squash a branch again.", "archived"),
        ("restore", "From now on, squash each branch after all.", "active"),
    ]:
        capture(machine, words)
        model.decides({"action": action, "targets": [old], "cites": [words]})
        assert states(machine) == {"Squash each branch.": state}


def test_a_declined_draft_never_reaches_git_and_can_still_be_accepted(machine, model):
    draft, head = capture(machine, PNPM), machine.head()
    model.decides({"action": "reject", "reason": "A one-off."})
    assert drafts(machine)[0]["state"] == "declined"
    assert machine.head() == head
    machine.run("review", "--as", "owner", draft, "--accept")
    assert machine.json("inbox")[0]["title"] == PNPM
