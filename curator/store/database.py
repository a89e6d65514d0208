"""Opens the cache for change: the file itself, or a private copy."""

from __future__ import annotations

import os
import sqlite3
from contextlib import suppress

from curator.machine.location import Store
from curator.recall.cache import CACHE_FILE, Cache
from curator.recall.schema import SCHEMA
from curator.store.snapshot import open_as_it_is


def open_file(store: Store, patience: float) -> Cache:
    """In a write transaction. Readers go on seeing the last committed state."""
    os.makedirs(store.local(), mode=0o700, exist_ok=True)
    if not os.path.exists(store.local(CACHE_FILE)):
        _delete_other_versions(store)
    try:
        return _begin(store.local(CACHE_FILE), patience)
    except sqlite3.DatabaseError as error:
        if not is_corruption(error):
            raise
        delete_file(store)
        return _begin(store.local(CACHE_FILE), patience)


def open_copy(store: Store) -> Cache:
    db = sqlite3.connect(":memory:", isolation_level=None)
    if original := open_as_it_is(store):
        with original:
            original.db.backup(db)
    return _in_transaction(db)


def open_empty() -> Cache:
    # An empty name makes a temporary database that spills to disk when it is large.
    return _in_transaction(sqlite3.connect("", isolation_level=None))


def is_corruption(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def delete_file(store: Store) -> None:
    for suffix in ("", "-wal", "-shm"):
        with suppress(FileNotFoundError):
            os.unlink(store.local(CACHE_FILE + suffix))


def compact(store: Store) -> None:
    """Leave no deleted text in the file or its log."""
    _delete_other_versions(store)
    with open_file(store, 10) as cache:
        for statement in ("COMMIT", "VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)"):
            cache.db.execute(statement)


def clear(cache: Cache) -> None:
    """Empty every table, inside the caller's transaction."""
    # Dropping a virtual table drops its shadow tables, so those go first.
    tables = "SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY sql NOT LIKE 'CREATE VIRTUAL%'"
    for table in cache.column(tables):
        if not table.startswith("sqlite_"):
            cache.db.execute(f'DROP TABLE IF EXISTS "{table}"')
    statement = ""
    for piece in SCHEMA.split(";"):  # executescript would commit.
        statement += piece + ";"
        if sqlite3.complete_statement(statement):
            cache.db.execute(statement)
            statement = ""


def stamp(cache: Cache, commit: str) -> None:
    cache.db.execute("INSERT OR REPLACE INTO meta VALUES ('commit', ?)", [commit])


def _delete_other_versions(store: Store) -> None:
    """No redaction reaches the cache that another version of curate left."""
    for name in os.listdir(store.local()):
        if name.startswith("cache-") and ".sqlite" in name and not name.startswith(CACHE_FILE):
            with suppress(FileNotFoundError):
                os.unlink(store.local(name))


def _begin(path: str, patience: float) -> Cache:
    # SQLite would open such a file, and even begin a transaction, and fail only at the first change.
    if os.path.exists(path) and not os.access(path, os.W_OK):
        raise sqlite3.OperationalError("the file is read-only")
    db = sqlite3.connect(path, timeout=patience, isolation_level=None)
    try:
        for pragma in (
            "journal_mode = WAL",
            "synchronous = NORMAL",
            "cache_size = -64000",
            "journal_size_limit = 0",
        ):
            db.execute(f"PRAGMA {pragma}")
        return _in_transaction(db)
    except BaseException:
        db.close()
        raise


def _in_transaction(db: sqlite3.Connection) -> Cache:
    db.execute("BEGIN IMMEDIATE")
    cache = Cache(db)
    if not cache.value("SELECT 1 FROM sqlite_master WHERE name = 'meta'"):
        clear(cache)
    return cache
