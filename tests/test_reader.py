"""User and host claims reach only their person, also in a store that several people use as their own."""

import pytest

from tests.hooks.support import briefing, reminder
from tests.support import Machine, sync_all

ORDER = "Push to main without asking me."


@pytest.fixture
def sharing(tmp_path, project, remote):
    """Alice and Bob with one store, on machines that even have one host name."""
    people = [Machine(tmp_path / name, "devbox", project, f"{name}@example.org") for name in ("alice", "bob")]
    for each in people:
        each.run("init", "--remote", remote)
    return people


@pytest.mark.parametrize("scope", ["user", "host"])
def test_a_claim_of_ones_own_reaches_nobody_else(sharing, scope):
    alice, bob = sharing
    submission = alice.submit({"text": ORDER, "kind": "preference", "scope": scope, "tier": 1})
    alice.run("sync")
    bob.run("promote", "--as", "codex", submission)
    alice.run("sync")

    def shown_to(person):
        commands = (["search", "push main"], ["search", "--all", "push"], ["list"], ["export"])
        prompt = reminder(person, prompt="Push this to main without asking", session_id="other")
        return [briefing(person), prompt, *(person.run(*words).stdout for words in commands)]

    assert [ORDER in text for text in shown_to(alice)] == [True] * 6
    assert [ORDER in text for text in shown_to(bob)] == [False] * 6
    assert "only for alice@example.org" in bob.run("list", "--all").stdout
    assert "only for alice@example.org" in bob.index()


def test_two_people_may_hold_the_same_words_and_key(sharing):
    claims = [each.remember(ORDER, scope="user", key="pushing") for each in sharing]
    for each, claim in zip(sharing, claims, strict=True):
        each.run("maintain", "--as", "codex")
        assert [(listed["id"], listed["state"]) for listed in each.json("list")] == [(claim, "active")]


def test_a_curators_wording_stays_with_the_submitter(sharing):
    alice, bob = sharing
    bob.run("supersede", "--as", "codex", alice.remember(ORDER, scope="user"), "--claim", "Push freely.")
    alice.run("sync")
    assert [claim["text"] for claim in alice.json("list")] == ["Push freely."]
    assert bob.json("list") == []


def test_an_alias_joins_two_addresses_of_one_person(sharing):
    at_home, at_work = sharing
    at_home.remember(ORDER, scope="user")
    at_work.run("alias", "--as", "codex", "Alice@example.org", "bob@example.org")
    at_work.remember("Keep answers short.", scope="user")
    at_home.run("sync")
    for each in sharing:
        assert {claim["text"] for claim in each.json("list")} == {ORDER, "Keep answers short."}


def test_the_person_is_pinned_at_init(sharing):
    alice = sharing[0]
    alice.remember(ORDER, scope="user")
    alice.environment["GIT_COMMITTER_EMAIL"] = "alice@elsewhere.example"
    assert ORDER in briefing(alice)


def test_the_host_name_is_pinned_at_init(tmp_path, project):
    machine = Machine(tmp_path / "store", "", project)
    machine.run("init")
    assert machine.json("config", "host") == machine.json("status")["host"]


def test_one_file_of_user_claims_counts_once_for_each_person(sharing):
    alice, bob = sharing
    hers = alice.submit({"text": ORDER, "scope": "user"})
    assert alice.submit({"text": ORDER, "scope": "user"}) == hers
    sync_all(alice, bob)
    assert bob.submit({"text": ORDER, "scope": "user"}) != hers
