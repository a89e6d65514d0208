"""Matches project names against what a user typed: a checkout's folder, a name, or the end of a name."""

import os

from curator.machine.projects import identify
from curator.recall.cache import Cache


class ProjectFilter:
    def __init__(self, cache: Cache, typed: str) -> None:
        self._aliases = cache.register("alias")
        self._typed = typed
        name = identify(typed).name if os.path.isdir(typed) else typed
        self._name = self._aliases.get(name, name)

    def __call__(self, project: str) -> bool:
        name = self._aliases.get(project, project)
        ending = f"/{self._typed.strip('/').casefold()}"
        return not self._typed or name == self._name or f"/{name.casefold()}".endswith(ending)
