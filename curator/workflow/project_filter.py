"""Matches project names against what a user typed: a checkout's folder, a name, or the end of a name."""

import os

from curator.machine.projects import identify
from curator.recall.cache import Cache


class ProjectFilter:
    def __init__(self, cache: Cache, typed: str) -> None:
        self._aliases = cache.register("alias")
        self._typed = typed
        checkout = identify(typed) if os.path.isdir(typed) else None
        names = (checkout.name, checkout.folder) if checkout else (typed,)
        self._names = {self._aliases.get(name, name) for name in names}

    def __call__(self, project: str) -> bool:
        name = self._aliases.get(project, project)
        ending = f"/{self._typed.strip('/').casefold()}"
        return not self._typed or name in self._names or f"/{name.casefold()}".endswith(ending)
