"""v1/ is a store in format 1. Never regenerate it: what users stored must open unchanged."""

import shutil
from pathlib import Path

import pytest

from curator.curation.decide import decide
from curator.model import layout, render
from curator.model.plan import Promote, Who
from tests.support import Machine, commit_files, git

STORED = Path(__file__).with_name("v1")


def files(folder):
    paths = [
        path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts[len(folder.parts) :]
    ]
    return {path.relative_to(folder): path.read_bytes() for path in paths}


@pytest.fixture
def stored(tmp_path, project):
    shutil.copytree(STORED, tmp_path / "stored")
    git(tmp_path / "stored", "init", "--quiet", "--initial-branch=main")
    return Machine(tmp_path / "stored", "third", project)


def test_it_opens_whole(stored):
    commit_files(stored.path, {})
    stored.assert_sound()
    assert {claim["text"]: claim["state"] for claim in stored.claims().values()} == {
        "The API pins pydantic to 2.x.": "active",
        "測試要用 Postgres 16。": "UNCONFIRMED",
        "Stage files by name.": "active",
        "Deploys go out on Tuesdays.": "superseded",
        "Deploys go out on Mondays.": "UNCONFIRMED",
        "Deploys go out on Fridays.": "UNCONFIRMED",
        "Builds run at night.": "archived",
        "[redacted]": "archived",
    }
    assert len(stored.json("inbox")) == 1


def test_reading_leaves_it_in_format_1(stored):
    commit_files(stored.path, {})
    for words in (["list"], ["search", "deploys"], ["status"], ["inbox"], ["verify", "--repair"]):
        stored.run(*words)
    assert files(stored.path) == files(STORED)


def test_the_first_write_raises_the_format_and_changes_nothing_else(stored):
    commit_files(stored.path, {layout.INDEX: None})
    assert "Upgrade curate on its other machines" in stored.run("verify", "--repair").stderr
    before, after = files(STORED), files(stored.path)
    [record] = after.keys() - before.keys()
    assert b'"subject": "format:2"' in after[record]
    config = Path(layout.CONFIG)
    assert after[config] == before[config].replace(b"format: 1", b"format: 2")
    assert {path for path in before if before[path] != after[path]} == {config}
    assert "Upgrade" not in stored.run("submit", "--as", "claude", "--claim", "New.").stderr
    stored.assert_sound()


def test_a_large_index_is_paged_and_a_decision_rewrites_one_page(machine):
    topics = ["big", "big", "../CON", "測試"]
    claims = [[{"text": f"Finding {n} {m}.", "topic": t} for m in range(70)] for n, t in enumerate(topics)]
    decide(machine.store, Who("codex"), [Promote(submission=machine.submit(*each)) for each in claims])
    pages = list(machine.path.glob("memory/index/*/*.md"))
    assert sorted(page.name.split(".")[0] for page in pages) == ["big_1", "big_2", "topic", "topic"]
    assert sum(page.read_text().count("Finding") for page in pages) == 280
    assert len(machine.index().splitlines()) <= render.MAX_LINES

    ids = list(machine.claims())
    changed = machine.json("archive", "--as", "codex", ids[0])["paths"]
    assert sum(path.startswith(layout.PAGES) for path in changed) == 1
    machine.assert_sound()

    machine.run("archive", "--as", "codex", *ids[100:])
    assert (machine.index().count("Finding"), (machine.path / layout.PAGES).exists()) == (99, False)
    machine.assert_sound()
