"""Reads what a user names, without waiting on a pipe or filling memory."""

from __future__ import annotations

import os
import stat
from typing import BinaryIO

from validator.problems import refusal
from validator.text import MAX_BYTES, require_small


def read_file(path: str | os.PathLike[str]) -> bytes:
    try:
        # Opening a FIFO would otherwise wait for a writer.
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
        try:
            _require_regular(os.fstat(descriptor).st_mode)
            with open(descriptor, "rb", closefd=False) as file:
                return read_stream(file)
        finally:
            os.close(descriptor)
    except FileNotFoundError:
        raise refusal("file", 1, "there is no such file") from None
    except OSError as error:
        raise refusal("file", 1, f"it cannot be read: {error.strerror}") from None


def read_stream(stream: BinaryIO) -> bytes:
    data = stream.read(MAX_BYTES + 1)
    require_small(data)
    return data


def _require_regular(mode: int) -> None:
    if stat.S_ISDIR(mode):
        raise refusal("file", 1, "it is a folder; name the files in it")
    if not stat.S_ISREG(mode):
        raise refusal("file", 1, "it is a pipe or a device, not a regular file; use - for standard input")
