from datetime import UTC, datetime

import pytest


@pytest.fixture
def past(machine):
    """A claim that was promoted and then superseded, with the commit and the time between the two."""
    old = machine.remember("We use npm.", "--reason", "It is there.", topic="tools")
    between = machine.head(), datetime.now(UTC).isoformat()
    done = machine.json(
        "supersede", "--as", "owner", old, "--claim", "We use pnpm.", env={"CURATE_HOST": "desktop"}
    )
    return old, done["claims"][0]["id"], between


def test_show_tells_who_submitted_who_decided_and_what_replaced_it(machine, past):
    old, new, _ = past
    story = machine.json("show", old[:6])
    assert [(e["action"], e["actor"], e["host"]) for e in story["history"]] == [
        ("submit", "claude", "laptop"),
        ("promote", "codex", "laptop"),
        ("supersede", "owner", "desktop"),
    ]
    assert [each["id"] for each in story["replacements"]] == [new]
    assert "Reason: It is there." in machine.run("show", old).stdout
    assert "We use npm." in machine.run("show", new).stdout
    assert "We use pnpm." in machine.run("show", story["history"][-1]["id"]).stdout
    assert "source_runtime" in machine.run("show", story["submission"]).stdout


def test_memory_as_of_a_commit_or_a_time(machine, past):
    old, new, between = past
    for point in (*between, "main~1"):
        assert [(each["id"], each["state"]) for each in machine.json("list", "--as-of", point)] == [
            (old, "active")
        ]
    assert machine.json("list", "--as-of", "2020-01-01") == machine.json("list", "--as-of", "1d") == []
    assert [each["id"] for each in machine.json("list", "--as-of", datetime.now(UTC).date())] == [new]
    for bad in ("soon", "2026-13-45", "--all"):
        assert "neither a time nor a commit" in machine.run("list", f"--as-of={bad}", exit_code=1).stderr


def test_the_log_is_filtered(machine, past):
    old, _, between = past

    def actions(*options):
        return [event["action"] for event in machine.json("log", *options)]

    assert actions("--actor", "claude") == ["submit"]
    assert actions("--host", "desktop") == ["supersede"]
    assert actions(old) == actions("--claim", old) == ["supersede", "promote", "submit"]
    for point in between:
        assert actions("--since", point) == ["supersede"]
        assert sorted(actions("--until", point)) == ["init", "promote", "submit"]
    assert actions("--since", "main~2", "--until", "main~1") == ["promote"]
    assert actions("--limit", "1") == ["supersede"]


def test_the_list_is_filtered(machine, past):
    old, new, _ = past
    fact = machine.remember("Unproven.", kind="fact")

    def ids(*options):
        return [claim["id"] for claim in machine.json("list", *options)]

    assert ids("--topic", "Tools") == [new]
    assert ids("--kind", "fact") == ids("--state", "UNCONFIRMED") == [fact]
    assert ids("--state", "superseded") == [old]
    assert ids("--project", ".") == ids("--project", "acme/shop") == ids()
    assert ids("--project", "hop") == []
    assert [machine.json("status")[name] for name in ("active", "unconfirmed", "retired")] == [1, 1, 1]
