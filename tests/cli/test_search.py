import json
import os
import subprocess

import pytest

from tests.hooks.gates.support import enact
from tests.support import CURATE


def texts(machine, *arguments):
    return [claim["text"] for claim in machine.json("search", *arguments)]


def test_search_gives_the_promised_fields_best_first_and_nothing_pending(machine):
    enact(machine, {"text": "Never run git add -A."}, {"text": "Use git worktrees."}, {"text": "Be brief."})
    machine.submit("Always run git add -A.")
    first, second = machine.json("search", "git", "add", "-A")[:2]
    assert first.keys() >= {"id", "text", "state", "kind", "topic", "project"}
    assert first["text"] == "Never run git add -A."
    assert second["text"] == "Use git worktrees."
    assert len(texts(machine, "git", "--limit", "1")) == 1
    assert "Never run git add -A." in machine.run("search", "git add").stdout
    assert texts(machine, "") == texts(machine, '"') == []
    assert "No claim matches" in machine.run("search", "zzyzx").stdout


def test_a_superseded_claim_leads_to_its_replacement_and_shows_only_with_all(machine):
    old = machine.remember("Jobs run on Celery.")
    machine.run("supersede", "--as", "codex", old, "--claim", "Work is done by Temporal.")
    assert texts(machine, "celery") == ["Work is done by Temporal."]
    assert texts(machine, "celery", "--all") == ["Work is done by Temporal.", "Jobs run on Celery."]


@pytest.mark.parametrize(
    "arguments",
    [
        ["git"],
        ["--json", "git", "--limit", "1", "--all"],
        ["git", "add", "-A"],
        ["--limit", "--json", "1", "git"],
        ["git", "--limit", "0"],
        ["--json"],
    ],
)
def test_a_search_answers_the_same_with_and_without_click(machine, arguments):
    enact(machine, {"text": "Never run git add -A."}, {"text": "Use git worktrees → 中文."})
    full = machine.run("search", *arguments, exit_code=None)
    direct = machine.spawn("search", *arguments, env={"PYTHONIOENCODING": "ascii"})
    assert direct.returncode == full.exit_code
    assert direct.stdout.replace("`curate", "`app") == full.stdout


def test_a_plain_search_loads_no_click_and_a_failing_one_is_still_explained(machine, tmp_path):
    done = machine.spawn("search", "git", "--json", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.stdout == "[]\n"
    assert "sqlite3" in done.stderr
    assert "click" not in done.stderr
    done = machine.spawn("search", "git", env={"CURATE_STORE": str(tmp_path / "nowhere")})
    assert done.returncode == 4
    assert "curate init" in done.stderr


@pytest.mark.parametrize(("redirection", "code"), [(">&-", 0), ("2>&-", 0), (">/dev/full", 4)])
def test_a_closed_or_full_output_is_no_crash(machine, redirection, code):
    enact(machine, {"text": "Use git worktrees."})
    command = ["sh", "-c", f'exec "$@" {redirection}', "sh", *CURATE, "search", "git"]
    done = subprocess.run(command, env=os.environ | machine.environment, capture_output=True, text=True)
    assert done.returncode == code
    assert "Traceback" not in done.stderr


def test_a_plain_search_that_fails_is_not_run_again_by_the_full_command(machine, tmp_path):
    variables = {"CURATE_STORE": str(tmp_path / "nowhere"), "PYTHONPROFILEIMPORTTIME": "1"}
    done = machine.spawn("search", "git", "--json", env=variables)
    assert json.loads(done.stdout)["error"]["kind"] == "unavailable"
    assert "curator.cli.app" not in done.stderr
