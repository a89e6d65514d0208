import pytest

from curator.curation.decide import decide
from curator.curation.promote_all import promote_all
from curator.errors import Conflict
from curator.model.plan import Promote, Who
from curator.submit.inbox import InboxFilter
from tests.support import sync_all


def test_what_the_fetch_shows_decided_elsewhere_is_refused_and_named(pair):
    laptop, desktop = pair
    archived, demoted = laptop.remember("Use pnpm."), laptop.remember("Write tests.")
    desktop.run("archive", "--as", "owner", archived)
    refusal = laptop.run("supersede", "--as", "codex", archived, "--claim", "Use yarn.", exit_code=1).stderr
    assert "by owner on desktop" in refusal
    desktop.run("demote", "--as", "owner", demoted)
    assert "by owner on desktop" in laptop.run("confirm", "--as", "codex", demoted, exit_code=3).stderr
    assert [each["state"] for each in laptop.json("list")] == ["UNCONFIRMED"]


def test_a_submission_that_another_curator_promoted_is_not_promoted_in_other_words(machine):
    submission = machine.submit("It is fast.", "It is small.")
    machine.run("promote", "--as", "owner", submission)
    reworded = ("promote", "--as", "codex", submission, "--only", "1", "--claim", "It is quick.")
    assert "by owner on laptop" in machine.run(*reworded, exit_code=1).stderr
    with pytest.raises(Conflict, match="by owner on laptop"):
        decide(machine.store, Who("codex"), [Promote(submission=submission)], saw={submission: "pending"})


def test_a_bulk_rejection_lets_the_rest_go_through(pair):
    laptop, desktop = pair
    taken, other = laptop.submit("It is fast."), laptop.submit("It is small.")
    sync_all(laptop, desktop)
    desktop.run("promote", "--as", "owner", taken)
    outcome = laptop.json("reject", "--as", "codex", taken, other, "--reason", "No.", exit_code=1)
    assert outcome["submissions"] == [{"id": other, "state": "rejected"}]
    assert [(each["id"], "by owner on desktop" in each["why"]) for each in outcome["left"]] == [(taken, True)]


def test_a_bulk_promotion_names_what_was_decided_here_or_elsewhere(pair):
    laptop, desktop = pair
    here, there, free = ids = [laptop.submit(text) for text in ("It is fast.", "Tabs win.", "CI is slow.")]
    sync_all(laptop, desktop)
    laptop.run("reject", "--as", "owner", here, "--reason", "No.")
    desktop.run("promote", "--as", "owner", there)
    outcome = promote_all(laptop.store, Who("codex"), InboxFilter(), Promote(submission=""), among=ids)
    assert [claim.submission for claim in outcome.claims] == [free]
    assert "owner on laptop" in outcome.left[here]
    assert "owner on desktop" in outcome.left[there]
