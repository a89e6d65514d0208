"""The vectors of current claims. They are slow to make, so they outlive any rebuild of the cache."""

from __future__ import annotations

import hashlib
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress

import numpy

from curator.cache.queries import Cache
from curator.errors import Unavailable
from curator.model.claim import Claim
from curator.search import embedder
from curator.system.files import read_state, write_state
from curator.system.location import Store
from curator.system.progress import tracked

_BATCH = 100
_RETRY_SECONDS = 600
_lock = threading.RLock()
_loaded: dict[tuple[str, str], Embeddings] = {}


def embeddings_of(store: Store, note: Callable[[str], None]) -> Embeddings:
    """The store's vectors, with their model.

    Loaded once in a process, so that a server pays for the model only at its first search.
    """
    model = store.settings["semantic_model"] or embedder.DEFAULT_MODEL
    with _lock:
        if (store.path, model) not in _loaded:
            weights, tokenizer = embedder.local_files(model) or _download(store, model, note)
            # The hub names a file by its hash, so new weights get a new file of vectors.
            identity = f"{os.path.realpath(weights)} {os.path.getsize(weights)}"
            name = hashlib.sha256(os.fsencode(identity)).hexdigest()[:16]
            path = store.local("embeddings", f"{name}.sqlite")
            _loaded[store.path, model] = Embeddings(embedder.Embedder(weights, tokenizer), path)
        return _loaded[store.path, model]


def _download(store: Store, model: str, note: Callable[[str], None]) -> tuple[str, str]:
    """Downloads the model.

    A failure is remembered for a while, so that not every search waits for a dead network.
    """
    path = store.local("embeddings", "download.json")
    failed = read_state(path)
    if failed.get("model") == model and abs(time.time() - failed["at"]) < _RETRY_SECONDS:
        raise Unavailable(failed["message"], failed["hint"])
    if os.path.isdir(store.local()) and not os.access(store.local(), os.W_OK):
        raise Unavailable(f"The model {model} is not here yet.", "Search once outside the sandbox.")
    note(f"Downloading the embedding model {model}.")
    try:
        return embedder.download(model)
    except Unavailable as error:
        with suppress(OSError):
            write_state(
                path, {"model": model, "at": time.time(), "message": error.message, "hint": error.hint}
            )
        raise


class Embeddings:
    """The vectors of one model.

    A vector takes one byte a dimension. Where the file cannot be written, it lasts for the process.
    """

    def __init__(self, model: embedder.Embedder, path: str) -> None:
        self._model = model
        self._path = path
        self._vectors: dict[str, bytes] = {}
        self._complete_at: str | None = None
        self._set_matrix()

    def catch_up(self, cache: Cache, seconds: float) -> int:
        """Embed new claims and drop retired ones. Returns how many are left when the time is up."""
        with _lock:
            if self._complete_at == cache.commit:
                return 0
            current = cache.current_ids()
            if not self._vectors or len(current - self._vectors.keys()) > _BATCH:
                self._vectors |= self._read()  # Another process may have done the work.
            gone = self._vectors.keys() - current
            self._vectors = {key: vector for key, vector in self._vectors.items() if key not in gone}
            self._write("DELETE FROM vectors WHERE id = ?", [(key,) for key in gone])
            self._embed(cache, sorted(current - self._vectors.keys()), time.monotonic() + seconds)
            self._set_matrix()
            left = len(current) - len(self._vectors)
            self._complete_at = None if left else cache.commit
            return left

    def closest(self, text: str, limit: int) -> list[tuple[str, float]]:
        with _lock:
            products = numpy.einsum("ij,j->i", self._matrix, self._model.embed(text), dtype=numpy.float32)
            cosines = products / self._lengths
            return [(self._ids[row], float(cosines[row])) for row in numpy.argsort(-cosines)[:limit]]

    def _embed(self, cache: Cache, ids: list[str], deadline: float) -> None:
        batches = range(0, len(ids), _BATCH)
        for start in tracked(batches, "Embedding claims", len(batches)):
            claims = cache.claims_by_id(ids[start : start + _BATCH])
            made = {claim.id: self._vector(claim) for claim in claims.values()}
            self._vectors |= made
            self._write("INSERT OR REPLACE INTO vectors VALUES (?, ?)", list(made.items()))
            if time.monotonic() > deadline:
                break

    def _vector(self, claim: Claim) -> bytes:
        topic = "" if claim.topic == Claim.topic else f"{claim.topic}:"
        vector = self._model.embed(" ".join([topic, claim.text, claim.when, *claim.aliases]))
        return bytes(numpy.round(vector * 127 / numpy.abs(vector).max()).astype(numpy.int8).tobytes())

    def _set_matrix(self) -> None:
        self._ids = list(self._vectors)
        flat = numpy.frombuffer(b"".join(self._vectors.values()), numpy.int8)
        self._matrix = flat.reshape(len(self._ids), self._model.dimensions)
        # einsum converts a few numbers at a time, where `@` would copy the whole matrix to floats.
        self._lengths = numpy.sqrt(numpy.einsum("ij,ij->i", self._matrix, self._matrix, dtype=numpy.float32))

    def _read(self) -> dict[str, bytes]:
        if not os.path.exists(self._path):
            return {}
        try:
            with closing(sqlite3.connect(self._path, timeout=1)) as db:
                query = "SELECT id, vector FROM vectors WHERE length(vector) = ?"
                return dict(db.execute(query, [self._model.dimensions]))
        except sqlite3.OperationalError:
            return {}  # Busy, or not made yet.
        except sqlite3.DatabaseError:
            with suppress(OSError):
                os.unlink(self._path)  # Damaged, and it can be made again.
            return {}

    def _write(self, statement: str, rows: Sequence[tuple[object, ...]]) -> None:
        if not rows:
            return
        with suppress(OSError, sqlite3.Error):
            os.makedirs(os.path.dirname(self._path), exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=1)) as db, db:
                db.execute("PRAGMA secure_delete = ON")  # A redacted claim leaves no vector behind.
                db.execute("CREATE TABLE IF NOT EXISTS vectors (id TEXT PRIMARY KEY, vector BLOB)")
                db.executemany(statement, rows)
