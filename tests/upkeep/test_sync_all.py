import shutil
from pathlib import Path

from tests.support import git


def test_sync_covers_a_team_beside_a_personal_store_without_a_remote(colleagues):
    alice, bob = colleagues
    alice.submit("Deploys go out on Mondays.")
    assert "acme: Sent 1 submission." in alice.run("sync").stdout
    done = bob.json("sync")
    assert done["received"] == {"records": 0, "submissions": 1}
    assert done["commit"] == bob.head()
    assert [each["store"] for each in done["stores"]] == ["personal", "acme"]


def test_an_unreachable_store_does_not_stop_the_next(colleagues, tmp_path):
    alice, bob = colleagues
    git(tmp_path, "init", "--quiet", "--bare", "own.git")
    alice.run("init", "--remote", tmp_path / "own.git")
    shutil.rmtree(tmp_path / "own.git")
    alice.submit("Deploys go out on Mondays.")
    done = alice.json("sync", exit_code=4)
    assert done["error"]["kind"] == "unavailable"
    assert ["error" in each for each in done["stores"]] == [True, False]
    assert bob.json("sync")["received"]["submissions"] == 1


def test_verify_names_the_damaged_store_and_checks_the_others(colleagues):
    alice = colleagues[0]
    team = Path(alice.store.machine.team_path("acme"))
    (team / "memory/MEMORY.md").write_text("Mine.")
    assert "acme: memory/MEMORY.md" in alice.run("verify", exit_code=1).stdout
    alice.run("verify", "--repair")
    shutil.rmtree(team / ".git/objects")
    assert [each["ok"] for each in alice.json("verify", exit_code=1)["stores"]] == [True, False]
