import os
import shutil
import sys
from datetime import UTC, datetime, timedelta

from tests.curation.maintain.support import PINNED, PINNED_AGAIN, UNPINNED, changes, maintain, remember_fact
from tests.evidence.support import PIN
from tests.support import commit_files, git

SETTINGS = "".join(f"option_{number} = 'value_{number}'\n" for number in range(8))


def test_one_commit_demotes_and_confirms_and_a_dry_run_tells_the_same(machine, project):
    pinned = remember_fact(machine)
    coming = remember_fact(machine, "Builds use make.", {"path": "Makefile"})
    untouched = remember_fact(machine, "There is a deploy script.", {"path": "deploy.sh"})
    commit_files(project, UNPINNED | {"Makefile": "all:\n"})
    before, expected = machine.head(), {"demoted": [pinned], "confirmed": [coming]}

    assert changes(machine, "--dry-run") == expected
    assert machine.head() == before
    output = machine.run("maintain", "--as", "codex", "--verbose").stdout
    assert machine.git("rev-parse", "main^") == before
    assert pinned[:10] in output and coming[:10] in output and untouched[:10] not in output
    assert all(path in output for path in machine.git("diff", "--name-only", before, "main").split())
    assert (
        f"UNCONFIRMED (quote in pyproject.toml: the quoted words are not there): {PINNED}" in machine.index()
    )

    after = machine.head()
    assert changes(machine) == {} and machine.head() == after
    assert machine.json("lease") is None
    machine.assert_sound()


def test_every_kind_of_evidence_can_break(machine, project):
    commit = commit_files(project, {"a.json": '{"n": 1}', "a.yaml": "n: 1\n", "a.toml": "n = 1\n"})
    reverted = commit_files(project, {"extra": "x"})
    command = [sys.executable, "-c", "print(open('a.toml').read())"]
    machine.run("config", "allowed_commands", f'{sys.executable} -c "{command[2]}"')
    evidence = [
        *({"file": f"a.{type_}", "field": "n", "equals": "1"} for type_ in ("json", "yaml", "toml")),
        {"path": "deploy.sh"},
        {"commit": reverted},
        {"command": command, "contains": "n = 1"},
        {"commit": commit},
    ]
    machine.submit(*({"text": f"Fact {n}.", "evidence": [item]} for n, item in enumerate(evidence)))
    claims = machine.json("promote", "--as", "codex")["claims"]
    assert {claim["state"] for claim in claims} == {"active"}
    git(project, "revert", "--no-edit", reverted)
    commit_files(project, {"a.json": '{"n": 2}', "a.yaml": "m: 1\n", "a.toml": "n = 2\n", "deploy.sh": None})
    assert set(changes(machine)["demoted"]) == {claim["id"] for claim in claims[:-1]}


def test_a_file_that_is_moved_and_reformatted_at_once_keeps_its_quotes(machine, project):
    commit_files(project, {"settings.py": f"RETRIES = 5\n{SETTINGS}", "notes.rst": f"Use pnpm.\n{SETTINGS}"})
    remember_fact(machine, "Five retries.", {"file": "settings.py", "quote": "RETRIES = 5"})
    remember_fact(machine, "We use pnpm.", {"file": "notes.rst", "quote": "Use pnpm."})
    rewritten = SETTINGS.replace("'", '"').replace("value_1", "one").replace("value_2", "two")
    moved = {"src/settings.py": f"RETRIES = 5\n{rewritten}a = b\n", "notes.md": f"Use pnpm.\n{rewritten}"}
    commit_files(project, {"settings.py": None, "notes.rst": None, **moved})
    done = maintain(machine)
    assert (done["changed"], done["unseen"]) == (False, [])


def test_only_the_default_branch_is_judged(machine, project):
    pinned = remember_fact(machine)
    git(project, "switch", "--quiet", "-c", "feature")
    commit_files(project, UNPINNED | {"new.py": "LIMIT = 9\n"})
    (project / "deploy.sh").write_text("exit 1\n")
    remember_fact(machine, "The limit is 9.", {"file": "new.py", "quote": "LIMIT = 9"})
    assert changes(machine) == {}
    assert "not on the default branch yet" in machine.run("maintain", "--as", "codex").stdout
    git(project, "branch", "--force", "main", "feature")
    assert changes(machine) == {"demoted": [pinned]}
    commit_files(project, PINNED_AGAIN)
    git(project, "branch", "--force", "main", "feature")
    assert changes(machine) == {"confirmed": [pinned]}


def test_a_missing_checkout_cannot_be_seen(machine, project, tmp_path):
    pinned = remember_fact(machine)
    machine.cwd = tmp_path
    shutil.rmtree(project)
    done = maintain(machine)
    assert not done["changed"]
    assert done["unseen"] == [
        {"why": "no checkout of example.org/acme/shop is known here", "claims": [pinned]}
    ]


def test_files_that_may_not_be_read_give_an_outcome_and_reveal_nothing(machine, project, tmp_path):
    (tmp_path / "outside").write_text("hidden words")
    (project / "link").symlink_to("../outside")
    commit_files(project, {"binary": b"\0hidden", "huge": "hidden " * 2**21, "bad.json": "{hidden"})
    os.mkfifo(project / "pipe")
    evidence = [{"file": name, "quote": "hidden"} for name in ("link", "pipe", "binary", "huge")]
    evidence.append({"file": "bad.json", "field": "a", "equals": "1"})
    machine.submit(*({"text": f"Fact {n}.", "evidence": [item]} for n, item in enumerate(evidence)))
    machine.run("promote", "--as", "codex")
    done = maintain(machine)
    assert not done["changed"] and sum(len(each["claims"]) for each in done["unseen"]) == len(evidence)
    assert "hidden" not in str(done["unseen"])


def test_what_no_check_vouches_for_expires(machine, wait_days):
    on_a_word = machine.remember("Staging has two nodes.", "--verified", "looked", kind="fact")
    until = str((datetime.now(UTC) + timedelta(days=5)).date())
    ending = machine.remember("Deploys are frozen.", valid_until=until)
    remember_fact(machine)
    machine.remember("We use pnpm.")
    wait_days(29)
    assert changes(machine) == {"demoted": [ending]}
    wait_days(31)
    machine.run("config", "expiry_days", "60")
    assert changes(machine) == {}
    machine.run("config", "expiry_days", "30")
    assert changes(machine) == {"demoted": [on_a_word]}
    assert "more than 30 days ago" in machine.claims()[on_a_word]["reason"]


def test_a_curators_demotion_is_not_undone(machine):
    machine.run("demote", "--as", "codex", remember_fact(machine), "--reason", "The quote misleads.")
    assert changes(machine) == {}


def test_it_needs_a_curator_and_the_lease(machine):
    machine.run("maintain", "--as", "claude", exit_code=1)
    machine.run("maintain", "--as", "claude", "--dry-run", exit_code=1)
    machine.run("review", "--as", "owner", machine.submit("A finding."))
    assert "owner" in machine.run("maintain", "--as", "codex", exit_code=3).stderr
    machine.run("maintain", "--as", "codex", "--dry-run")


def test_each_promoted_submission_is_validated_again_once(machine):
    remember_fact(machine, PINNED, PIN)
    assert [maintain(machine)["revalidated"] for _ in range(2)] == [1, 0]
    machine.remember("We use pnpm.")
    assert [maintain(machine, *options)["revalidated"] for options in (["--dry-run"], [])] == [1, 1]
