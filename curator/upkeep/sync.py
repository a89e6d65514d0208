"""Brings this machine and the remote into step."""

from __future__ import annotations

from typing import Any

from curator.cache.open import open_cache
from curator.errors import Unavailable
from curator.reports.status import conflicts
from curator.store import screening
from curator.store.exchange import Exchange, exchange
from curator.store.transaction import Transaction, write
from curator.submit import dropped_files
from curator.system.location import Store


def sync(store: Store, *, restore: bool = False, adopt: bool = False) -> dict[str, Any]:
    """What was `received` and `sent`, the `conflicts` that there are now, and `notes`."""
    notes = dropped_files.take_in(store)
    if not store.remote:
        raise Unavailable("This store has no remote.", "Give it one with `curate init --remote URL`.")
    with open_cache(store) as cache:
        known = screening.suspects(cache)
    with exchange(store) as talk:
        if adopt:
            from curator.upkeep.adopt import adopt_remote

            adopt_remote(talk)
        else:
            talk.pull(restore=restore)
        talk.notes += write(store, repair)
        talk.push()
    with open_cache(store) as cache:
        notes += [
            *screening.new_secrets(store, cache, known),
            *map(str, screening.missed_by_redaction(cache)),
        ]
        return {
            **counts(talk),
            "conflicts": conflicts(cache),
            "notes": list(dict.fromkeys(notes + talk.notes)),
            "commit": cache.commit,
        }


def repair(transaction: Transaction) -> list[str]:
    """Commit whatever the tree lacks, such as after a plain `git pull` of damage."""
    transaction.commit("Repair the store", transaction.notes)
    return transaction.notes


def counts(talk: Exchange) -> dict[str, dict[str, int]]:
    return {
        way: {"records": counted["record"], "submissions": counted["submission"]}
        for way, counted in {"received": talk.received, "sent": talk.sent}.items()
    }
