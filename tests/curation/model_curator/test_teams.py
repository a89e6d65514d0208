import pytest

from tests.submit.capture.support import PNPM, capture, drafts


@pytest.fixture
def machine(colleagues):
    return colleagues[0]


def test_a_teams_case_holds_nothing_personal(machine, model):
    capture(machine, "always install packages with pnpm on zanzibar")
    machine.remember("Install packages with pnpm on zanzibar.", scope="user")
    machine.remember("Install packages with npm.")
    submission = machine.submit({"text": "Install packages with pnpm.", "kind": "decision"})
    result = model.decides({"action": "new"}, only=submission)
    assert [each["store"] for each in result["outcome"]["stores"]] == ["acme"]
    assert [claim["text"] for claim in model.cases[0]["related"]] == ["Install packages with npm."]
    assert "zanzibar" not in str(model.cases)


def test_one_run_covers_all_stores_and_a_draft_stays_personal(machine, model):
    capture(machine, PNPM)
    machine.submit({"text": "Deploys go out on Mondays.", "kind": "decision"})
    model.replies({"action": "new"})
    machine.run("review", "--auto", "--as", "codex")
    assert {claim["text"]: claim["store"] for claim in machine.json("list")} == {
        PNPM: "personal",
        "Deploys go out on Mondays.": "acme",
    }


def test_a_draft_stays_settled_when_its_claim_has_moved(machine, model):
    capture(machine, PNPM)
    [claim] = model.decides({"action": "new"})["outcome"]["claims"]
    machine.run("move", "--as", "codex", claim["id"], "--to", "acme")
    capture(machine, PNPM)
    assert [draft["state"] for draft in drafts(machine)] == ["accepted"]


def test_a_draft_that_the_team_knows_is_settled(machine):
    machine.remember(PNPM)
    machine.run("review", "--as", "codex", capture(machine, PNPM), "--accept")
    assert [draft["state"] for draft in drafts(machine)] == ["known"]
