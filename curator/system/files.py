"""Small machine-local files, and the data that ships with the package."""

from __future__ import annotations

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any


def write_atomically(
    path: str, data: bytes | Iterable[bytes], mode: int = 0o600, scratch_folder: str | None = None
) -> None:
    """Readers see the old bytes or the new, even after a kill or on a full disk."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    scratch = os.path.join(scratch_folder or os.path.dirname(path), f".{os.urandom(8).hex()}.tmp")
    descriptor = os.open(scratch, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
    try:
        with open(descriptor, "wb") as file:
            file.writelines([data] if isinstance(data, bytes) else data)
        os.replace(scratch, path)
    except BaseException:
        os.unlink(scratch)
        raise


def read_text(path: str) -> str:
    """The file's text, or nothing if there is no such file."""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read())
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return ""


def read_state(path: str) -> dict[str, Any]:
    """State that can be made again, so a missing or torn file counts as empty."""
    try:
        with open(path, "rb") as file:
            state = json.load(file)
    except (OSError, ValueError):
        return {}
    return state if isinstance(state, dict) else {}


def write_state(path: str, state: dict[str, Any]) -> None:
    write_atomically(path, json.dumps(state, indent=1).encode() + b"\n")


def packaged(*parts: str) -> str:
    """A path in hooks/, inbox_template/ or memory_template/, installed or in a source checkout."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    installed = os.path.join(package, "data")
    return os.path.join(installed if os.path.isdir(installed) else os.path.dirname(package), *parts)
