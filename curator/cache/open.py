"""Opens memory for reading. Takes no lock, and needs no write access. Hooks load this module."""

from __future__ import annotations

import sqlite3

from curator.cache.queries import CACHE_FILE, Cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from curator.system.location import Store


def open_cache(store: Store) -> Cache:
    """Memory as of the store's present commit."""
    head = store.head()
    if cache := open_as_it_is(store):
        if cache.commit == head:
            return cache
        cache.db.close()
    from curator.cache.catch_up import open_caught_up

    return open_caught_up(store)


def open_as_it_is(store: Store) -> Cache | None:
    """The cache file, however old, or None if it is missing or damaged."""
    path = store.local(CACHE_FILE).replace("%", "%25").replace("?", "%3f").replace("#", "%23")
    # Without write access SQLite cannot make a write-ahead log's index. No log means no writer, so
    # the file may then be read as immutable.
    for mode in ("mode=ro", "immutable=1"):
        try:
            db = sqlite3.connect(f"file:{path}?mode=ro&{mode}", uri=True, isolation_level=None, timeout=1)
        except sqlite3.Error:
            return None
        try:
            db.execute("BEGIN")
            db.execute("SELECT 1 FROM meta").fetchall()
            return Cache(db)
        except sqlite3.Error:
            db.close()
    return None
