"""Which project a folder belongs to, and where this machine has each project checked out."""

from __future__ import annotations

import os

from curator.system.files import read_state, read_text, write_state
from curator.system.git_files import remote_urls

TYPE_CHECKING = False
if TYPE_CHECKING:
    from curator.system.location import Store


class Project:
    """`root` is the work tree around the folder and `git_dir` that tree's own; outside git it is empty.

    `folder` is its name without a remote. Claims from before it had one are kept under that.
    """

    def __init__(self, name: str, root: str, git_dir: str = "", folder: str = "") -> None:
        self.name = name
        self.root = root
        self.git_dir = git_dir
        self.folder = folder or root


def identify(folder: str) -> Project:
    start = root = os.path.realpath(folder)
    while not (git_dir := _git_dir_of(root)):
        root, below = os.path.dirname(root), root
        if root == below:
            return Project(start, start)
    common = os.path.normpath(os.path.join(git_dir, read_text(os.path.join(git_dir, "commondir")).strip()))
    urls = remote_urls(common)
    url = urls.get("origin") or next(iter(urls.values()), "")
    # Work trees of a repository with no remote share the main one's name.
    main = os.path.dirname(common) if os.path.basename(common) == ".git" else root
    return Project(normalise_remote(url, root) if url else main, root, git_dir, main)


def path_from_root(path: str, project: Project) -> str:
    """As evidence cites it. A path that is missing, or outside the project, stays as it is."""
    folder, name = os.path.split(os.path.abspath(path))
    relative = os.path.relpath(os.path.join(os.path.realpath(folder), name), project.root)
    return relative if os.path.lexists(path) and relative.split(os.sep)[0] != ".." else path


def _git_dir_of(folder: str) -> str:
    entry = os.path.join(folder, ".git")
    if os.path.isfile(entry):
        entry = os.path.join(folder, read_text(entry).removeprefix("gitdir:").strip())
    return os.path.realpath(entry) if os.path.isfile(os.path.join(entry, "HEAD")) else ""


def normalise_remote(url: str, base: str = "/") -> str:
    """`host/path` for every spelling of one address, without credentials, port or `.git`."""
    scheme, separator, rest = url.partition("://")
    if separator and scheme != "file":
        host, _, path = rest.partition("?")[0].rpartition("@")[2].partition("/")
        host = host.rpartition(":")[0] if host.rpartition(":")[2].isdigit() and ":" in host else host
    elif not separator and ":" in url.partition("/")[0]:
        host, _, path = url.rpartition("@")[2].partition(":")
    else:
        return os.path.normpath(os.path.join(base, rest or url)).removesuffix(".git").rstrip("/")
    return f"{host}/{path.strip('/').removesuffix('.git')}".lower()


def learn_root(store: Store, project: Project) -> None:
    """Note a work tree that a local submission or hook named. Never call this with a received path."""
    if not project.git_dir:
        return
    known = read_state(store.machine.path("roots.json"))
    roots = known.get(project.name, [])
    if project.root not in roots:
        known[project.name] = [*filter(os.path.isdir, roots), project.root]
        try:  # noqa: SIM105  (contextlib is too slow to load in a hook)
            write_state(store.machine.path("roots.json"), known)
        except OSError:
            pass  # Reading must work on a read-only file system.


def known_roots(store: Store) -> dict[str, list[Project]]:
    """The checkouts that evidence may be read from, by the name that each has today."""
    learnt = [root for roots in read_state(store.machine.path("roots.json")).values() for root in roots]
    listed = [os.path.realpath(os.path.expanduser(root)) for root in store.settings["roots"]]
    found: dict[str, list[Project]] = {}
    for root in filter(os.path.isdir, dict.fromkeys(listed + learnt)):
        project = identify(root)
        if root in listed or (project.git_dir and project.root == root):
            for name in {project.name, project.folder}:
                found.setdefault(name, []).append(project)
    return found
