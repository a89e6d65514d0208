"""Search by meaning, with the `semantic` extra. Hooks never load this module."""

from __future__ import annotations

import json
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from curator.machine.location import Store
    from curator.memory.claim import Claim
    from curator.recall.cache import Cache

NEIGHBOURS = 20
# How far down the order of closeness the reader's own claims are looked for.
DEPTH = 500
# A search embeds new claims for this long at most, and says so if some are left for the next one.
PATIENCE_SECONDS = 10.0
LIBRARIES = ("onnxruntime", "tokenizers", "huggingface_hub", "numpy")


def is_enabled(store: Store) -> bool:
    from importlib.machinery import PathFinder

    is_wanted = store.settings["semantic"] and os.environ.get("CURATE_SEMANTIC") != "off"
    return bool(is_wanted) and all(map(PathFinder.find_spec, LIBRARIES))


def _can_read(store: Store, text: str) -> bool:
    """To the default model, which knows English, any two texts in another script look alike."""
    letters = [letter for letter in text if letter.isalpha()]
    is_english = 2 * sum(map(str.isascii, letters)) > len(letters)
    return is_english or bool(letters and store.settings["semantic_model"])


def to_stderr(note: str) -> None:
    print(note, file=sys.stderr)


def neighbours(
    store: Store,
    cache: Cache,
    text: str,
    limit: int,
    note: Callable[[str], None] = to_stderr,
    audiences: tuple[str, ...] = (),
) -> list[tuple[Claim, float]]:
    """The current claims closest in meaning, each with its cosine.

    Up to `limit` more are for `audiences`, so that other projects cannot crowd out the reader's.
    Empty without the extra. If the model cannot be had it is empty too, and `note` is told why.
    """
    if not is_enabled(store) or not _can_read(store, text):
        return []
    from curator.errors import Unavailable
    from curator.memory.text import counted, one_line

    try:
        from curator.recall.embeddings import embeddings_of

        embeddings = embeddings_of(store, note)
        if left := embeddings.catch_up(cache, PATIENCE_SECONDS):
            note(f"{counted(left, 'claim')} can be found only by words so far; the next search embeds more.")
        cosines = dict(embeddings.closest(text, limit + DEPTH if audiences else limit))
    except (Unavailable, ImportError) as error:
        note(f"Going by words only. {one_line(str(error))}")
        return []
    ids = list(cosines)
    claims = cache.claims_by_id(ids[:limit] + _for_audiences(cache, ids[limit:], audiences, limit))
    return [(claims[claim_id], cosine) for claim_id, cosine in cosines.items() if claim_id in claims]


def _for_audiences(cache: Cache, ids: list[str], audiences: tuple[str, ...], limit: int) -> list[str]:
    query = """SELECT claims.id FROM json_each(?) AS closest CROSS JOIN claims ON claims.id = closest.value
        WHERE audience IN (SELECT value FROM json_each(?)) ORDER BY closest.key LIMIT ?"""
    return cache.column(query, json.dumps(ids), json.dumps(audiences), limit)


def embed_all(store: Store, cache: Cache, note: Callable[[str], None] = to_stderr) -> None:
    """Do now what searches would do bit by bit. Raises Unavailable if the model cannot be had."""
    if is_enabled(store):
        from curator.recall.embeddings import embeddings_of

        embeddings_of(store, note).catch_up(cache, float("inf"))
