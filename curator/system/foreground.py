"""Runs a command as if we were not there, but sees its output and ends it when its time is up."""

import math
import os
import signal
import subprocess
import termios
import threading
import tty
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import NamedTuple

from curator.system.processes import CHUNK, TimedOut, signal_group, supervise

Sink = Callable[[bytes], None]

TIMED_OUT = 124  # As timeout(1) has it.
_FORWARDED = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)


class Ending(NamedTuple):
    status: int
    timed_out: bool


def run_child(
    command: list[str], environment: dict[str, str], seconds: float, out: Sink, err: Sink, interactive: bool
) -> Ending:
    """Run it, on a terminal of its own if `interactive`. Raises OSError if it cannot be started."""
    with ExitStack() as stack:
        sinks: dict[object, Sink]
        if interactive:
            process, master = stack.enter_context(_on_terminal(command, environment))
            sinks = {stack.enter_context(open(os.dup(master), "rb", buffering=0)): out}
        else:
            pipe = subprocess.PIPE
            # A session of its own, so that whatever it starts can be ended with it.
            process = stack.enter_context(
                subprocess.Popen(command, env=environment, stdout=pipe, stderr=pipe, start_new_session=True)
            )
            sinks = {process.stdout: out, process.stderr: err}
        for number in _FORWARDED:
            stack.enter_context(_handling(number, partial(signal_group, process.pid, number)))
        try:
            status = supervise(process, sinks, seconds if seconds > 0 else math.inf)
        except TimedOut:
            return Ending(TIMED_OUT, True)
    return Ending(128 - status if status < 0 else status, False)


@contextmanager
def _handling(number: int, action: Callable[[], None]) -> Iterator[None]:
    previous = signal.signal(number, lambda *_: action())
    try:
        yield
    finally:
        signal.signal(number, previous)


@contextmanager
def _on_terminal(
    command: list[str], environment: dict[str, str]
) -> Iterator[tuple["subprocess.Popen[bytes]", int]]:
    """Our terminal goes raw and the new one takes its settings, so keys such as Ctrl-C act there."""
    settings = termios.tcgetattr(0)
    master, slave = os.openpty()

    def copy_size() -> None:
        termios.tcsetwinsize(master, termios.tcgetwinsize(0))

    try:
        with open(slave, "rb"):
            termios.tcsetattr(slave, termios.TCSANOW, settings)
            copy_size()
            process = subprocess.Popen(command, env=environment, preexec_fn=partial(os.login_tty, slave))
        tty.setraw(0, termios.TCSANOW)
        threading.Thread(target=_copy_keys, args=[os.dup(master)], daemon=True).start()
        with _handling(signal.SIGWINCH, copy_size):
            yield process, master
    finally:
        with suppress(termios.error):  # The window was closed.
            termios.tcsetattr(0, termios.TCSADRAIN, settings)
        os.close(master)


def _copy_keys(master: int) -> None:
    with suppress(OSError):
        while keys := os.read(0, CHUNK):
            while keys:
                keys = keys[os.write(master, keys) :]
