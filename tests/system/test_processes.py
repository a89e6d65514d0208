"""A command is run for a limited time, and nothing of it is left."""

import contextlib
import time

import psutil
import pytest

from curator.system.processes import Deadline, DeadlinePassed, TimedOut, TooMuchOutput, run_limited


def has_ended(pid):
    deadline = time.monotonic() + 5
    with contextlib.suppress(psutil.NoSuchProcess):
        while psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.01)
    return True


def test_large_input_and_both_outputs_pass_whole():
    data = b"x" * 3_000_000
    assert run_limited(["sh", "-c", "cat; echo oh >&2; exit 3"], 30, stdin=data) == (3, data, b"oh\n")


def test_at_the_limit_its_children_are_ended_too(tmp_path):
    with pytest.raises(TimedOut):
        run_limited(["sh", "-c", "sleep 60 & echo $! > child; wait"], 0.5, folder=str(tmp_path))
    assert has_ended(int((tmp_path / "child").read_text()))


def test_a_child_that_holds_the_pipe_is_not_waited_for_but_ended():
    _, output, _ = run_limited(["sh", "-c", "sleep 60 & echo $!"], 30)
    assert has_ended(int(output))


def test_endless_output_is_stopped():
    with pytest.raises(TooMuchOutput):
        run_limited(["yes"], 30, most_output=1 << 20)


def test_our_own_deadline_ends_the_command(tmp_path):
    with pytest.raises(DeadlinePassed), Deadline(0.5, "too slow"):
        run_limited(["sh", "-c", "echo $$ > child; exec sleep 60"], 30, folder=str(tmp_path))
    assert has_ended(int((tmp_path / "child").read_text()))
