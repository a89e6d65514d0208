"""Finds the files that were put into inbox/pending/ by hand. Hooks load this module."""

import os

from curator.cache.queries import Cache
from curator.system.location import Store

HELD = "held"  # The part of the quarantine for dropped files that hold a secret.


def dropped_paths(store: Store, cache: Cache) -> list[str]:
    folder = os.path.join(store.path, "inbox", "pending")
    names = set(os.listdir(folder)) if os.path.isdir(folder) else set()
    names.difference_update(cache.inbox_file_names())
    # Editors keep their swap and backup files beside the one being written.
    return [os.path.join(folder, name) for name in sorted(names) if name[0] not in ".#" and name[-1] != "~"]


def held_paths(store: Store) -> list[str]:
    walk = os.walk(store.local("quarantine", HELD))
    return sorted(os.path.join(folder, name) for folder, _, names in walk for name in names)
