"""The machine's state has a folder of its own, and what older versions kept with the cache moves there."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from curator.system.location import Store
from tests.hooks.test_read_only import run_read_only
from tests.support import CURATE

RELEASED = {
    "settings.json": '{"mode": "blocking"}',
    "drafts.json": "{}",
    "blocks.json": "{}",
    "called-by-claude": "",
    "hook-failures.1.jsonl": "",
    "shown/session": "0123456789:active\n",
}


@pytest.fixture
def released(machine):
    shutil.rmtree(machine.store.machine.path())
    for name, text in RELEASED.items():
        path = Path(machine.store.local(name))
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    return machine


def moved(machine):
    folder = machine.path / ".git/curate-machine"
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


def mode(machine):
    return Store(machine.path).settings["mode"]


def test_settings_outlive_the_cache_folder(machine):
    machine.run("config", "mode", "blocking")
    shutil.rmtree(machine.store.local())
    assert machine.json("config")["mode"] == "blocking"


def test_released_state_moves_at_first_use(released):
    assert mode(released) == "blocking"
    assert moved(released) == RELEASED
    assert not os.path.exists(released.store.local("drafts.json"))


@pytest.mark.parametrize("renames", range(len(RELEASED)))
def test_a_move_that_was_cut_short_is_finished(released, monkeypatch, renames):
    rename, left = os.rename, iter(range(renames))

    def rename_or_stop(*paths):
        if next(left, None) is None:
            raise KeyboardInterrupt
        rename(*paths)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "rename", rename_or_stop)
        mode(released)
    assert mode(released) == "blocking"
    assert moved(released) == RELEASED


def test_several_may_move_it_at_once(released):
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(mode, [released] * 8)) == {"blocking"}
    assert moved(released) == RELEASED


def test_a_read_only_store_is_read_where_it_lies(released):
    assert "blocking" in run_read_only(released, *CURATE, "config", "mode").stdout
    assert moved(released) == {}


def test_what_an_older_program_writes_later_does_not_lower_the_mode(released):
    mode(released)
    Path(released.store.local("settings.json")).write_text('{"capture": true}')
    assert mode(released) == "blocking"


def test_another_store_shares_the_machine_that_it_is_given(released, tmp_path):
    team = Store(tmp_path / "team", machine=Store(released.path).machine)
    assert team.settings["mode"] == "blocking"
    assert team.local().startswith(str(tmp_path / "team"))
