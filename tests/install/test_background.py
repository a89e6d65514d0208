import time

from filelock import FileLock

from tests.support import commit_files

FACT = {
    "text": "The API pins pydantic to 2.x.",
    "evidence": [{"file": "pyproject.toml", "quote": "pydantic>=2,<3"}],
}


def test_it_syncs_and_does_nothing_that_was_not_asked_for(pair):
    laptop, desktop = pair
    laptop.submit("The build needs Node 20.")
    for each in pair:
        assert list(each.json("background")) == ["sync"]
    assert len(desktop.json("inbox")) == 1


def test_one_runs_at_a_time(pair):
    laptop, _ = pair
    with FileLock(laptop.store.machine.lock_file("background")):
        assert laptop.json("background") == {}


def test_maintenance_is_daily_and_waits_for_a_review(machine, project, monkeypatch):
    machine.run("promote", "--as", "codex", machine.submit(FACT))
    machine.run("config", "maintain_as", "codex")
    assert machine.json("background")["maintain"]["error"] == ""
    commit_files(project, {"pyproject.toml": "dependencies = []\n"})
    assert machine.json("background") == {}

    tomorrow = time.time() + 25 * 3600
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    waiting = machine.submit("The build needs Node 20.")
    machine.run("review", "--as", "codex", waiting)
    assert machine.json("background") == {}
    machine.run("reject", "--as", "codex", waiting, "--reason", "No evidence.")
    assert machine.json("background")["maintain"]["error"] == ""
    assert machine.json("status")["unconfirmed"] == 1


def test_a_failure_stops_no_other_job_and_imports_are_pushed(pair, home):
    laptop, desktop = pair
    (home / ".claude").mkdir()
    (home / ".claude/CLAUDE.md").write_text("- Always answer in British English.\n")
    laptop.run("install", "--maintain-as", "codex", "--import-as", "claude")
    laptop.run("actor", "--as", "owner", "codex", "submitter")
    outcomes = laptop.json("background")
    assert "codex is a submitter" in outcomes.pop("maintain")["error"]
    assert {job: outcome["error"] for job, outcome in outcomes.items()} == {"sync": "", "import": ""}
    desktop.run("sync")
    assert len(desktop.json("inbox")) == 1
