"""Facts read straight from a .git folder, because starting git costs more than a whole hook may."""

import os
import re

from curator.system.files import read_text


def read_ref(git_dir: str, name: str) -> str | None:
    if loose := read_text(os.path.join(git_dir, name)).strip():
        return loose
    for line in read_text(os.path.join(git_dir, "packed-refs")).splitlines():
        commit, _, ref = line.partition(" ")
        if ref == name:
            return commit
    if os.path.isdir(os.path.join(git_dir, "reftable")):
        from curator.system.git import Git

        return Git(git_dir).ask("rev-parse", "--verify", "--quiet", name)
    return None


def without_credentials(text: str) -> str:
    """Each address in the text without its user, password and query."""
    return re.sub(r"(?<=://)(?:\S*@)?([^\s?]*)(?:\?[^\s']*)?", r"\1", text)


_PLAIN_HEADERS = (b"DIRC\0\0\0\2", b"DIRC\0\0\0\3")
_MODES = (b"\0\0\x81\xa4", b"\0\0\x81\xed", b"\0\0\xa0\0")  # A file, a program, a symbolic link.
# From an entry's mode to its path: mode, uid, gid and size, a SHA-1 or SHA-256, and flags. Entries with
# extended flags (left out of a sparse checkout, or only intended to be added) do not fit, and go to git.
_MODE_OFFSETS = (16 + 20 + 2, 16 + 32 + 2)


class GitIndex:
    """Answers "yes" for most tracked paths without git. A "no" only means that git must be asked."""

    def __init__(self, git_dir: str) -> None:
        import mmap

        self._data: bytes | mmap.mmap = b""
        self._position = 0
        try:
            with open(os.path.join(git_dir, "index"), "rb") as file:
                if file.read(8) in _PLAIN_HEADERS:
                    # Safe to map: git replaces the index, and never rewrites it in place.
                    self._data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        except OSError:
            pass

    def surely_lists(self, path: str) -> bool:
        """Whether it has this file, or one in this folder. Paths in sorted order take one pass in all."""
        name, size = os.fsencode(path), len(self._data)
        return self._find(name, self._position, size) or self._find(name, 0, self._position + len(name))

    def _find(self, name: bytes, start: int, end: int) -> bool:
        data = self._data
        while (start := data.find(name, start + 1, end)) > 0:
            after = start + len(name)
            if data[after : after + 1] in (b"\0", b"/") and self._starts_path(start):
                self._position = start - 1
                return True
        return False

    def _starts_path(self, start: int) -> bool:
        data = self._data
        length = int.from_bytes(data[start - 2 : start]) & 0x4FFF
        return data.find(b"\0", start) == start + length and any(
            data[start - offset : start - offset + 4] in _MODES for offset in _MODE_OFFSETS
        )
