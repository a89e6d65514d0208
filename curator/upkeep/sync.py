"""Brings this machine and the remote into step."""

from typing import Any, NamedTuple

from curator.cache.open import open_cache
from curator.errors import Unavailable
from curator.reports.conflicts import OpenConflict, open_conflicts
from curator.store import screening
from curator.store.exchange import Exchange, exchange
from curator.store.transaction import repair, write
from curator.submit import dropped_files
from curator.system.location import Store


class Synced(NamedTuple):
    """`received` and `sent` count records and submissions. The conflicts are those that are open now."""

    received: dict[str, int]
    sent: dict[str, int]
    conflicts: list[OpenConflict]
    notes: list[str]
    commit: str

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"conflicts": [conflict.as_json() for conflict in self.conflicts]}


def sync(store: Store, *, restore: bool = False, adopt: bool = False) -> Synced:
    """Takes in dropped files, merges the remote's work and pushes ours."""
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
        notes = list(dict.fromkeys(notes + talk.notes))
        return Synced(**counts(talk), conflicts=open_conflicts(cache), notes=notes, commit=cache.commit)


def counts(talk: Exchange) -> dict[str, dict[str, int]]:
    return {
        way: {"records": counted["record"], "submissions": counted["submission"]}
        for way, counted in {"received": talk.received, "sent": talk.sent}.items()
    }
