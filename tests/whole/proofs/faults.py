"""Runs a command in a forked process, and makes it fail at a chosen step or moment."""

import contextlib
import os
import resource
import signal
import sys
import time

from curator.system.git import Git

LONG = os.environ.get("CURATE_TEST_LONG") == "1"
NOT_REACHED = 99  # The exit status of a command that had fewer steps.
WRITING_GIT = ("fast-import", "update-ref", "update-index", "fetch", "push")
_WRITING_EVENTS = {"os.rename", "os.remove", "os.rmdir", "os.mkdir"}


def kill():
    os.killpg(os.getpid(), signal.SIGKILL)


def fill_disk():
    """From here on no file can grow, in this process or in any git that it starts."""
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGXFSZ])
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


def fail_at_step(machine, words, fault, step):
    """A step is any change to a file, and the start and the end of each git command that writes."""
    remaining = [step]

    def count():
        remaining[0] -= 1
        if remaining[0] == 0:
            fault()

    def audit(event, arguments):
        if _is_step(event, arguments):
            count()

    def work():
        run = Git.run

        def counted(git, *arguments, **options):
            try:
                return run(git, *arguments, **options)
            finally:
                if arguments[0] in WRITING_GIT:
                    count()

        Git.run = counted
        sys.addaudithook(audit)
        status = machine.run(*words, exit_code=None).exit_code
        return NOT_REACHED if remaining[0] > 0 else status

    return _wait(_fork(work))


def kill_after(machine, words, seconds):
    """Kills the command together with its git, wherever they are."""
    child = _fork(lambda: machine.run(*words, exit_code=None).exit_code)
    time.sleep(seconds)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(child, signal.SIGKILL)
    return _wait(child)


def _is_step(event, arguments):
    if event == "subprocess.Popen":
        return bool(set(WRITING_GIT).intersection(arguments[1]))
    if event == "open":
        changes = isinstance(arguments[0], str) and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    else:
        changes = event in _WRITING_EVENTS and not (event == "os.mkdir" and os.path.isdir(arguments[0]))
    return changes and not str(arguments[0]).endswith(".lock") and "__pycache__" not in str(arguments[0])


def _fork(work):
    if child := os.fork():
        return child
    status = 70
    try:
        os.setsid()
        status = work()
    finally:
        os._exit(status)


def _wait(child):
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
