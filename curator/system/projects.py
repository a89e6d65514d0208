"""Which project a folder belongs to, and where this machine has each project checked out."""

import os

from curator.system.files import read_state, read_text, write_memo
from curator.system.git_files import common_dir, main_remote
from curator.system.location import Machine, Store


class Project:
    """`root` is the work tree around the folder and `git_dir` that tree's own; outside git it is empty.

    `folder` is its name without a remote. `earlier_names` are those that claims about it may still be kept
    under: that one, and one that an older version gave it.
    """

    def __init__(self, name: str, root: str, git_dir: str = "", folder: str = "", earlier: str = "") -> None:
        self.name = name
        self.root = root
        self.git_dir = git_dir
        self.folder = folder or root
        older = (earlier,) if earlier not in ("", name) else ()
        self.earlier_names: tuple[str, ...] = (self.folder, *older)


def identify(folder: str, machine: Machine | None = None) -> Project:
    """The project around a folder. Given the machine, which keeps git's answers, it seldom starts git."""
    start = root = os.path.realpath(folder)
    while not (git_dir := _git_dir_of(root)):
        root, below = os.path.dirname(root), root
        if root == below:
            return Project(start, start)
    remote = main_remote(git_dir, root, machine.remotes_folder if machine else "")
    # Work trees of a repository with no remote share the main one's name.
    parent, name = os.path.split(common_dir(git_dir))
    main = parent if name == ".git" else root
    return Project(remote.project or main, root, git_dir, main, remote.earlier_project)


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


def learn_root(store: Store, project: Project) -> None:
    """Note a work tree that a local submission or hook named. Never call this with a received path."""
    if not project.git_dir:
        return
    known = read_state(store.machine.path("roots.json"))
    roots = known.get(project.name, [])
    if project.root not in roots:
        known[project.name] = [*filter(os.path.isdir, roots), project.root]
        write_memo(store.machine.path("roots.json"), known)


def known_roots(store: Store) -> dict[str, list[Project]]:
    """The checkouts that evidence may be read from, by every name that each has."""
    learnt = [root for roots in read_state(store.machine.path("roots.json")).values() for root in roots]
    listed = [os.path.realpath(os.path.expanduser(root)) for root in store.settings["roots"]]
    found: dict[str, list[Project]] = {}
    for root in filter(os.path.isdir, dict.fromkeys(listed + learnt)):
        project = identify(root, store.machine)
        if root in listed or (project.git_dir and project.root == root):
            for name in {project.name, *project.earlier_names}:
                found.setdefault(name, []).append(project)
    return found
