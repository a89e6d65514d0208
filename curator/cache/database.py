"""The cache's tables, and opening it for change. Everything in it can be made again from git."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from curator.cache import rule_index, text_index
from curator.cache.queries import CACHE_FILE, Cache, open_as_it_is
from curator.errors import CurateError
from curator.system.location import Store

SCHEMA = (
    """
-- `commit` is the stamp: the commit that all other rows describe.
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- `have` is the blob in the stamped commit's tree, `want` the blob that the records call for.
CREATE TABLE files (path TEXT PRIMARY KEY, have TEXT, want TEXT) WITHOUT ROWID;
CREATE INDEX files_astray ON files (path) WHERE have IS NOT want;

CREATE TABLE records (
    id TEXT PRIMARY KEY, path TEXT, blob TEXT, at TEXT, actor TEXT, host TEXT, action TEXT
) WITHOUT ROWID;

-- One change of one record. `source` is the record that holds it: another one after a redaction.
CREATE TABLE entries (
    subject TEXT, record TEXT, source TEXT, at TEXT, outcome TEXT, actor TEXT, host TEXT, data TEXT,
    UNIQUE (subject, record, source)
);
CREATE INDEX entries_by_source ON entries (source);
CREATE INDEX entries_by_record ON entries (record);
CREATE INDEX entries_by_time ON entries (at);

-- Subjects that must be folded together, stored in both directions.
CREATE TABLE links (one TEXT, other TEXT, PRIMARY KEY (one, other)) WITHOUT ROWID;

-- `state` is pending, promoted, rejected, corrected or redacted.
CREATE TABLE submissions (
    id TEXT PRIMARY KEY, name TEXT, blob TEXT, path TEXT, state TEXT, submitted_at TEXT, actor TEXT,
    host TEXT, project TEXT, origin TEXT, source_file TEXT, digest TEXT, person TEXT
) WITHOUT ROWID;
CREATE INDEX submissions_by_state ON submissions (state, submitted_at);
CREATE INDEX submissions_by_digest ON submissions (digest);

-- What a submission proposes in place of the claim whose id starts with `claim`: its evidence, not its words.
CREATE TABLE corrections (claim TEXT, submission TEXT, evidence TEXT, evidence_host TEXT);
CREATE INDEX corrections_by_submission ON corrections (submission);

-- `data` is the Claim as JSON, secrets masked; `line` is its line in the index, the same on all machines.
-- `may_lapse`: it has an end date, or no check vouches for it, so time alone can make it UNCONFIRMED.
CREATE TABLE claims (
    number INTEGER PRIMARY KEY, id TEXT UNIQUE, current INTEGER, state TEXT, kind TEXT, tier INTEGER,
    audience TEXT, reach TEXT, person TEXT, project TEXT, topic TEXT, key TEXT, wording TEXT,
    submission TEXT, created_at TEXT,
    cause TEXT, contested INTEGER, masked INTEGER, has_rule INTEGER, may_lapse INTEGER, line TEXT, data TEXT
);
CREATE INDEX claims_by_topic ON claims (audience, topic, id) WHERE current;
CREATE INDEX claims_by_tier ON claims (tier, reach, kind, id) WHERE current;
CREATE INDEX claims_by_key ON claims (reach, key) WHERE current AND key != '';
CREATE INDEX claims_by_person ON claims (person, reach) WHERE current AND reach != audience;
CREATE INDEX claims_by_wording ON claims (wording);
CREATE INDEX claims_by_submission ON claims (submission);
CREATE INDEX claims_contested ON claims (id) WHERE contested;
CREATE INDEX claims_redacted ON claims (id) WHERE cause = 'redacted';
CREATE INDEX claims_masked ON claims (id) WHERE masked;

-- Running totals of current claims, so that no write has to count them.
CREATE TABLE topics (
    audience TEXT, topic TEXT, claims INTEGER, unconfirmed INTEGER, bytes INTEGER, digest INTEGER,
    pages INTEGER, PRIMARY KEY (audience, topic)
) WITHOUT ROWID;

-- The folded value of each role, alias, overruled finding and dismissed suggestion.
CREATE TABLE registers (
    kind TEXT, name TEXT, value TEXT, rivals TEXT, PRIMARY KEY (kind, name)
) WITHOUT ROWID;
"""
    + text_index.SCHEMA
    + rule_index.SCHEMA
)
_DERIVED = (
    "SELECT path, have, want FROM files ORDER BY path",
    "SELECT id, state, path FROM submissions ORDER BY id",
    "SELECT id, state, audience, topic, line FROM claims ORDER BY id",
    "SELECT * FROM registers ORDER BY kind, name",
    "SELECT * FROM topics ORDER BY audience, topic",
)


def open_file(store: Store, patience: float) -> Cache:
    """Opens the cache in a write transaction. Readers go on seeing the last committed state."""
    os.makedirs(store.local(), mode=0o700, exist_ok=True)
    if not os.path.exists(store.local(CACHE_FILE)):
        _delete_other_versions(store)
    try:
        return _begin(store, patience)
    except sqlite3.DatabaseError as error:
        if not is_corruption(error):
            raise
        delete_file(store)
        return _begin(store, patience)


def open_copy(store: Store) -> Cache:
    db = sqlite3.connect(":memory:", isolation_level=None)
    if original := open_as_it_is(store):
        with original:
            original.db.backup(db)
    return _in_transaction(Cache(db, store.name))


def open_empty() -> Cache:
    # An empty name makes a temporary database that spills to disk when it is large.
    return _in_transaction(Cache(sqlite3.connect("", isolation_level=None)))


def is_corruption(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def delete_file(store: Store) -> None:
    for suffix in ("", "-wal", "-shm"):
        with suppress(FileNotFoundError):
            os.unlink(store.local(CACHE_FILE + suffix))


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


def save(cache: Cache, *, then: str = "") -> None:
    """Makes the changes last. The cache may `then` go on to "read" or to "write"."""
    cache.db.execute("COMMIT")
    if then == "read":
        cache.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # Each reader would replay a long log.
    if then:
        cache.db.execute("BEGIN" if then == "read" else "BEGIN IMMEDIATE")


def has_changes(cache: Cache) -> bool:
    return bool(cache.db.total_changes)


@contextmanager
def all_or_nothing(cache: Cache) -> Iterator[None]:
    """Undoes the block's changes if it is refused."""
    cache.db.execute("SAVEPOINT step")
    try:
        yield
    except CurateError:
        cache.db.execute("ROLLBACK TO step")
        cache.db.execute("RELEASE step")
        raise
    cache.db.execute("RELEASE step")


def differ(one: Cache, other: Cache) -> bool:
    """Whether two caches of one commit disagree."""
    return any(one.db.execute(rows).fetchall() != other.db.execute(rows).fetchall() for rows in _DERIVED)


def _delete_other_versions(store: Store) -> None:
    """Deletes the caches of other versions of curate, which no redaction would reach."""
    for name in os.listdir(store.local()):
        if name.startswith("cache-") and ".sqlite" in name and not name.startswith(CACHE_FILE):
            with suppress(FileNotFoundError):
                os.unlink(store.local(name))


def _begin(store: Store, patience: float) -> Cache:
    path = store.local(CACHE_FILE)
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
        return _in_transaction(Cache(db, store.name))
    except BaseException:
        db.close()
        raise


def _in_transaction(cache: Cache) -> Cache:
    cache.db.execute("BEGIN IMMEDIATE")
    if not cache.value("SELECT 1 FROM sqlite_master WHERE name = 'meta'"):
        clear(cache)
    return cache
