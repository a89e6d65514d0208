"""Runs a command as if we were not there, but sees its output and ends it when its time is up."""

import os
import select
import signal
import subprocess
import termios
import threading
import tty
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import NamedTuple

Sink = Callable[[bytes], None]

TIMED_OUT = 124  # As timeout(1) has it.
_GRACE_SECONDS = 2
_FORWARDED = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
_CHUNK = 1 << 16
_READS_AFTER_EXIT = 64


class Ending(NamedTuple):
    status: int
    timed_out: bool


def run_child(
    command: list[str], environment: dict[str, str], seconds: float, out: Sink, err: Sink, interactive: bool
) -> Ending:
    """`interactive` gives it a terminal of its own. Raises OSError if it cannot be started."""
    with ExitStack() as stack:
        if interactive:
            process, master = stack.enter_context(_on_terminal(command, environment))
            sinks = {os.dup(master): out}
        else:
            pipe = subprocess.PIPE
            # A session of its own, so that whatever it starts can be ended with it.
            process = subprocess.Popen(
                command, env=environment, stdout=pipe, stderr=pipe, start_new_session=True
            )
            sinks = {}
        for stream, sink in ((process.stdout, out), (process.stderr, err)):
            if stream:
                with stream:
                    sinks[os.dup(stream.fileno())] = sink
        for number in _FORWARDED:
            stack.enter_context(_handling(number, partial(_signal_group, process.pid, number)))
        timed_out = stack.enter_context(_time_limit(process, seconds))
        _relay(process, sinks)
        status = process.wait()
    if timed_out.is_set():
        return Ending(TIMED_OUT, True)
    return Ending(128 - status if status < 0 else status, False)


def _relay(process: "subprocess.Popen[bytes]", sinks: dict[int, Sink]) -> None:
    """Something that the command left running may hold a pipe open, or write to it for ever."""
    reads_left = _READS_AFTER_EXIT
    while sinks and reads_left:
        ended = process.poll() is not None
        reads_left -= ended
        ready = select.select(sinks, [], [], 0.2)[0]
        if ended and not ready:
            break
        for descriptor in ready:
            if not _pass_on(descriptor, sinks[descriptor]):
                del sinks[descriptor]
                os.close(descriptor)
    for descriptor in sinks:
        os.close(descriptor)


def _pass_on(descriptor: int, sink: Sink) -> bool:
    """False at the end, or when our own reader has gone: closing the pipe then tells the command so."""
    try:
        data = os.read(descriptor, _CHUNK)
        sink(data)
    except OSError:
        return False
    return bool(data)


@contextmanager
def _handling(number: int, action: Callable[[], None]) -> Iterator[None]:
    previous = signal.signal(number, lambda *_: action())
    try:
        yield
    finally:
        signal.signal(number, previous)


def _signal_group(leader: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, number)


@contextmanager
def _time_limit(process: "subprocess.Popen[bytes]", seconds: float) -> Iterator[threading.Event]:
    """In a thread, so that it holds while we wait for a slow reader."""
    passed = threading.Event()

    def end() -> None:
        if process.poll() is None:
            passed.set()
            _end_all(process)

    timer = threading.Timer(seconds if seconds > 0 else threading.TIMEOUT_MAX, end)
    timer.start()
    try:
        yield passed
    finally:
        timer.cancel()
        timer.join()


def _end_all(process: "subprocess.Popen[bytes]") -> None:
    import psutil

    # Agents start their tools in groups of their own.
    descendants = []
    with suppress(psutil.Error):
        descendants = psutil.Process(process.pid).children(recursive=True)
    for number in (signal.SIGTERM, signal.SIGKILL):
        _signal_group(process.pid, number)
        for descendant in descendants:
            with suppress(psutil.Error):
                descendant.send_signal(number)
        with suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE_SECONDS)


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
        while keys := os.read(0, _CHUNK):
            while keys:
                keys = keys[os.write(master, keys) :]
