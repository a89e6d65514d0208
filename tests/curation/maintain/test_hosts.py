from tests.curation.maintain.support import PINNED, UNPINNED, changes, maintain, remember_fact
from tests.evidence.support import PIN, clone
from tests.hooks.support import reminder
from tests.support import PROJECT, commit_files, git, make_project, sync_all

FORK = "example.org/me/shop"


def work_in(machine, checkout):
    """A machine learns of a checkout from a submission made in it."""
    machine.cwd = checkout
    machine.remember(f"Work goes on in {checkout.name}.")


def test_evidence_on_another_host_is_confirmed_by_that_host(pair):
    laptop, desktop = pair
    work_in(desktop, desktop.cwd)
    laptop.submit({"text": PINNED, "evidence": [PIN]}, evidence_host="desktop")
    (claim,) = laptop.json("promote", "--as", "codex")["claims"]
    assert claim["state"] == "UNCONFIRMED" and "host desktop" in claim["reason"]
    assert changes(laptop) == {}
    assert changes(desktop) == {"confirmed": [claim["id"]]}
    laptop.run("sync")
    now = laptop.claims()[claim["id"]]
    assert (now["state"], now["verified_on"], now["evidence_host"]) == ("active", "desktop", "desktop")
    assert now["verified_at"]


def test_a_curator_who_looked_can_vouch_for_another_host(machine):
    machine.submit({"text": PINNED, "evidence": [PIN]}, evidence_host="build-01")
    (claim,) = machine.json("promote", "--as", "codex", "--verified", "over ssh")["claims"]
    assert (claim["state"], claim["decided_on"], claim["evidence_host"]) == ("active", "laptop", "build-01")
    assert changes(machine) == {}


def test_a_host_with_an_older_checkout_does_not_flip_a_claim(pair, project, tmp_path):
    laptop, desktop = pair
    pinned = remember_fact(laptop)
    work_in(desktop, clone(project, tmp_path / "older"))
    commit_files(project, UNPINNED)
    assert changes(laptop) == {"demoted": [pinned]}
    assert [changes(each) for each in (desktop, laptop, desktop)] == [{}] * 3
    assert desktop.claims()[pinned]["state"] == "UNCONFIRMED"


def test_exact_duplicates_from_two_hosts_are_consolidated_alike(pair):
    laptop, desktop = pair
    unchecked = laptop.remember(PINNED.lower(), "--offline", kind="fact")
    checked = remember_fact(desktop, options=["--offline"])
    sync_all(laptop, desktop)
    assert [changes(each, "--offline") for each in pair] == [{"consolidated": [unchecked]}] * 2
    sync_all(laptop, desktop)
    assert laptop.claims()[unchecked]["replaced_by"] == checked
    assert laptop.json("status")["conflicts"] == [] and laptop.tree() == desktop.tree()


def test_an_alias_follows_a_moved_remote(machine, project):
    pinned = remember_fact(machine)
    git(project, "remote", "set-url", "origin", "git@example.org:me/shop.git")
    work_in(machine, project)
    commit_files(project, UNPINNED)
    assert maintain(machine)["unseen"][0]["claims"] == [pinned]

    machine.run("alias", "--as", "codex", f"https://{PROJECT}.git", ".")
    assert machine.json("alias") == {PROJECT: FORK}
    assert changes(machine) == {"demoted": [pinned]}
    assert {claim["project"] for claim in machine.claims().values()} == {FORK}

    machine.run("alias", "--as", "codex", PROJECT, "--remove")
    assert machine.claims()[pinned]["project"] == PROJECT
    machine.assert_sound()


def test_a_fork_is_told_its_projects_claims_checked_in_its_own_checkout(machine, tmp_path):
    remember_fact(machine)
    machine.cwd = make_project(tmp_path / "fork", FORK)
    assert reminder(machine) == ""
    machine.run("alias", "--as", "codex", FORK, PROJECT)
    assert f"] {PINNED}" in reminder(machine)
    commit_files(machine.cwd, UNPINNED)
    assert "UNCONFIRMED (in this checkout" in reminder(machine, session_id="s-2")


def test_an_alias_needs_a_curator_and_makes_no_circle(machine):
    machine.run("alias", "--as", "claude", FORK, PROJECT, exit_code=1)
    machine.run("alias", FORK, PROJECT, exit_code=2)
    machine.run("alias", "--as", "codex", FORK, FORK, exit_code=1)
    machine.run("alias", "--as", "codex", FORK, PROJECT)
    machine.run("alias", "--as", "codex", "example.org/you/shop", FORK)
    machine.run("alias", "--as", "codex", PROJECT, "example.org/you/shop", exit_code=1)
    assert set(machine.json("alias").values()) == {PROJECT}
