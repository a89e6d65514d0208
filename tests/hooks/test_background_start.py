import os
import time

import psutil
import pytest
from filelock import FileLock

from curator.hooks import background_start
from tests.hooks.support import answer, event


@pytest.fixture
def started(monkeypatch):
    commands = []
    monkeypatch.setattr(background_start, "_start", lambda store, command: commands.append(command))
    return commands


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def test_a_hook_starts_a_detached_sync_of_low_priority(pair):
    laptop, desktop = pair
    claim = laptop.remember("Sign each commit.")

    def workers():
        mine = {"background", str(desktop.path)}
        return [each for each in psutil.process_iter(["cmdline"]) if mine <= set(each.info["cmdline"] or ())]

    # With the lock held the sync cannot end, so the hook has not waited for it.
    with FileLock(desktop.store.local("write.lock")):
        assert desktop.spawn("hook", "--agent", "codex", stdin=event(desktop, "Stop")).returncode == 0
        worker = wait_for(workers)[0]
        assert worker.nice() >= 10 and os.getsid(worker.pid) != os.getsid(0)
    wait_for(lambda: not workers())
    assert claim in desktop.claims()


def test_at_most_one_start_in_each_interval(knowing, remote, started):
    knowing.git("remote", "add", "origin", remote)
    for name in ("SessionStart", "UserPromptSubmit", "Stop"):
        answer(knowing, name)
    assert started == ["background"]
    for count, offset in ((1, -200), (2, -400), (3, 86_400)):  # At last, the clock was put back.
        os.utime(knowing.store.machine.path("background.started"), (0, time.time() + offset))
        answer(knowing, "Stop")
        assert len(started) == count


def test_with_no_remote_it_starts_only_for_a_named_actor(knowing, started):
    answer(knowing, "Stop")
    assert started == []
    knowing.run("config", "maintain_as", "codex")
    answer(knowing, "Stop")
    assert started == ["background"]


def test_it_can_be_switched_off(knowing, remote, started):
    knowing.git("remote", "add", "origin", remote)
    knowing.run("config", "sync_minutes", "0")
    answer(knowing, "Stop")
    assert started == []


def test_one_process_at_a_time_finishes_the_cache(knowing, monkeypatch):
    held = []
    monkeypatch.setattr(
        background_start, "_start", lambda store, command, holding: held.append(os.dup(holding.fileno()))
    )
    background_start.finish_catching_up(knowing.store)
    background_start.finish_catching_up(knowing.store)
    assert len(held) == 1 and background_start.is_catching_up(knowing.store)
    os.close(held[0])
    assert not background_start.is_catching_up(knowing.store)
