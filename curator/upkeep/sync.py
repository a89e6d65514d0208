"""Brings each connected store into step with its remote."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from curator.cache.open import open_cache
from curator.errors import CurateError, Unavailable
from curator.reports.conflicts import OpenConflict, open_conflicts
from curator.store import screening
from curator.store.exchange import exchange
from curator.store.transaction import repair, write
from curator.submit import dropped_files
from curator.system.location import Store
from curator.unexpected import as_curate_error
from validator.secrets import mask

Result = TypeVar("Result")


@dataclass
class Synced:
    """What came of a sync in one store, or in all. The conflicts are those that are open now."""

    store: str
    remote: str | None
    received: dict[str, int] = field(default_factory=lambda: counts(Counter()))
    sent: dict[str, int] = field(default_factory=lambda: counts(Counter()))
    conflicts: list[OpenConflict] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    commit: str = ""
    branch: str = ""  # Where our work waits, if the remote refuses main.
    failure: CurateError | None = None  # Of all stores: the first one.
    stores: list["Synced"] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        fields = {**vars(self), "conflicts": [conflict.as_json() for conflict in self.conflicts]}
        failure, stores = fields.pop("failure"), fields.pop("stores")
        fields |= {"error": failure_as_json(failure)} if failure else {}
        return fields | ({"stores": [each.as_json() for each in stores]} if stores else {})


def sync(store: Store, *, restore: bool = False, adopt: bool = False) -> Synced:
    """Takes in dropped files, merges each remote's work and pushes ours.

    It raises only where there is a single store. Among several, each has its own `failure`.
    """
    has_remote = any(each.remote for each in store.connected())
    stores = [
        Synced(each.name, each.remote, failure=done) if isinstance(done, CurateError) else done
        for each, done in try_in_each(store, lambda each: _sync(each, not has_remote, restore, adopt))
    ]
    return Synced(
        stores[0].store,
        stores[0].remote,
        received={name: sum(each.received[name] for each in stores) for name in stores[0].received},
        sent={name: sum(each.sent[name] for each in stores) for name in stores[0].sent},
        conflicts=[conflict for each in stores for conflict in each.conflicts],
        notes=[note for each in stores for note in each.notes],
        commit=stores[0].commit,
        branch=stores[0].branch,
        failure=next((each.failure for each in stores if each.failure), None),
        stores=stores,
    )


def try_in_each(store: Store, work: Callable[[Store], Result]) -> list[tuple[Store, Result | CurateError]]:
    """Each connected store with its result or its failure. The failure of a single store is raised."""
    stores, outcomes = store.connected(), list[tuple[Store, Result | CurateError]]()
    for each in stores:
        try:
            outcomes.append((each, work(each)))
        except Exception as error:
            if len(stores) == 1:
                raise
            outcomes.append((each, as_curate_error(error)))
    return outcomes


def failure_as_json(failure: CurateError) -> dict[str, str]:
    return {"kind": failure.kind, "message": mask(failure.message), "hint": mask(failure.hint)}


def counts(files: Counter[str]) -> dict[str, int]:
    return {"records": files["record"], "submissions": files["submission"]}


def _sync(store: Store, needs_remote: bool, restore: bool, adopt: bool) -> Synced:
    notes = dropped_files.take_in(store)
    if not store.remote:
        if needs_remote or store.is_team:
            raise Unavailable("This store has no remote.", "Give it one with `curate init --remote URL`.")
        return Synced(store.name, None, notes=notes, commit=store.head())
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
        notes += screening.new_secrets(store, cache, known)
        notes += [*map(str, screening.missed_by_redaction(cache)), *talk.notes]
        moved = counts(talk.received), counts(talk.sent)
        return Synced(
            store.name, store.remote, *moved, open_conflicts(cache), list(dict.fromkeys(notes)), cache.commit
        )
