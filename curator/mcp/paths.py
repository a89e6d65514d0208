"""Agents name files by absolute path, which evidence cannot use: it must hold in every checkout."""

from __future__ import annotations

import os
from typing import Any

from curator.system.projects import identify, path_from_root


def with_project_paths(arguments: Any, folder: str) -> Any:
    """A call's arguments, with each cited file of that folder's project named from the project's root."""
    if isinstance(arguments, list):
        return [with_project_paths(each, folder) for each in arguments]
    if not isinstance(arguments, dict):
        return arguments
    return {
        key: _relative(value, folder) if key in ("file", "path") else with_project_paths(value, folder)
        for key, value in arguments.items()
    }


def _relative(path: Any, folder: str) -> Any:
    if not (isinstance(path, str) and os.path.isabs(path) and os.path.lexists(path)):
        return path
    # The agent may have moved into another work tree since the server was started.
    here, there = identify(folder), identify(os.path.dirname(path))
    return path_from_root(path, there if there.name == here.name else here)
