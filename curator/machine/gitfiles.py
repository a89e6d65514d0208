"""Facts read straight from a .git folder, because starting git costs more than a whole hook may."""

from __future__ import annotations

import os


def read_text(path: str) -> str:
    """The file's text, or nothing if there is no such file."""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read())
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return ""


def read_ref(git_dir: str, name: str) -> str | None:
    if loose := read_text(os.path.join(git_dir, name)).strip():
        return loose
    for line in read_text(os.path.join(git_dir, "packed-refs")).splitlines():
        commit, _, ref = line.partition(" ")
        if ref == name:
            return commit
    if os.path.isdir(os.path.join(git_dir, "reftable")):
        from curator.machine.git import Git

        return Git(git_dir).ask("rev-parse", "--verify", "--quiet", name)
    return None


def remote_urls(git_dir: str) -> dict[str, str]:
    """Each remote's first address, in the order of the repository's own config file."""
    urls: dict[str, str] = {}
    remote = ""
    for raw in read_text(os.path.join(git_dir, "config")).splitlines():
        line = raw.strip()
        if line.startswith("["):
            remote = line.split('"')[1] if line.lower().startswith('[remote "') else ""
        elif remote:
            key, _, value = line.partition("=")
            if key.strip().lower() == "url":
                urls.setdefault(remote, value.strip().strip('"'))
    return urls


def without_credentials(text: str) -> str:
    """Each address in the text without its user, password and query."""
    import re

    return re.sub(r"(?<=://)(?:\S*@)?([^\s?]*)(?:\?[^\s']*)?", r"\1", text)
