"""The part of `install` that concerns the store itself."""

from __future__ import annotations

import os
import re
import shlex
import shutil
from pathlib import Path

from curator.cache.open import open_cache
from curator.install.agents import Agent
from curator.install.launch import how_to_choose
from curator.store.setup import STORE_HOOKS, install_hook
from curator.system.files import read_text
from curator.system.location import Store
from curator.upkeep.configure import change_setting, checked_value


def check_store(store: Store, agents: list[Agent], settings: dict[str, str]) -> list[str]:
    """Refuses a missing store or a bad setting. Returns what is left for the user to do."""
    with open_cache(store) as cache:
        roles = cache.register("role")
    for name, actor in settings.items():
        checked_value(store, name, actor)
    notes = [
        f"{agent.title} needs a role: `curate actor --as owner {agent.name} submitter`."
        for agent in agents
        if agent.name not in roles
    ]
    if os.path.realpath(Store().path) != os.path.realpath(store.path):
        notes.append(f"Commands, the agents' too, look for the store elsewhere. {how_to_choose(store)}")
    if any(settings.values()) and not store.settings["sync_minutes"]:
        notes.append("No background job runs while sync_minutes is 0: `curate config sync_minutes 5`.")
    return notes


def set_up_store(store: Store, settings: dict[str, str], *, dry_run: bool) -> list[str]:
    """Says what it changes."""
    new = {name: actor for name, actor in settings.items() if store.settings[name] != actor}
    orphans = [name for name, python in git_hook_pythons(store).items() if not shutil.which(python)]
    if not dry_run:
        for name, actor in new.items():
            change_setting(store, name, [actor])
        for name in orphans:
            install_hook(store.git_dir, name)
    changes = [f"set {name} to {actor}" if actor else f"unset {name}" for name, actor in new.items()]
    return changes + (["repair its git hooks"] if orphans else [])


def git_hook_pythons(store: Store) -> dict[str, str]:
    """Each of our git hooks that is in place, with the Python that it runs."""
    pythons = {}
    for name in STORE_HOOKS:
        path = Path(store.git_dir, "hooks", name)
        line = re.search(r"(?ms)^# Installed by curate.*?^python=([^\n]+)", read_text(str(path)))
        if line and os.access(path, os.X_OK):
            pythons[name] = "".join(shlex.split(line[1]))
    return pythons
