"""The state of a store at a glance. Hooks load this module, so it imports little."""

from __future__ import annotations

import os

from curator.cache.open import open_cache
from curator.model.text import counted
from curator.store import tracking
from curator.store.inbox_folder import dropped_paths, held_paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from curator.cache.queries import Cache
    from curator.system.location import Store


def status(store: Store) -> dict[str, Any]:
    from curator.store import lease
    from curator.store.setup import obstacle_to_writing
    from curator.system.git_files import without_credentials

    with open_cache(store) as cache:
        current, unconfirmed = cache.db.execute(
            "SELECT total(claims), total(unconfirmed) FROM topics"
        ).fetchone()
        found = {
            "store": store.path,
            "host": store.host,
            "commit": cache.commit,
            "pending": cache.pending_count(),
            "faulty": [],
            "active": int(current - unconfirmed),
            "unconfirmed": int(unconfirmed),
            "retired": cache.value("SELECT count(*) FROM claims") - int(current),
            "conflicts": conflicts(cache),
            "masked": cache.column("SELECT id FROM claims WHERE masked"),
            "damaged": _damaged(cache),
        }
        has_dropped = dropped_paths(store, cache) or held_paths(store)
    if has_dropped:
        from curator.submit.dropped_files import reading

        with reading(store) as (view, faulty):
            found |= {"pending": view.cache.pending_count(), "faulty": [file.as_json() for file in faulty]}
    synced, held = tracking.last_sync(store), lease.current(store)
    blocked = obstacle_to_writing(store)
    return found | {
        "blocked": blocked and f"{blocked.message} {blocked.hint}",
        "lease": held and held.as_json(),
        "remote": store.remote and without_credentials(store.remote),
        "unpushed": tracking.count_unpushed(store),
        "synced_at": synced.get("at"),
        "sync_error": synced.get("error"),
    }


def conflicts(cache: Cache) -> list[dict[str, Any]]:
    """Each with its `name`, `kind`, `description` and the `claims` in dispute."""
    found: dict[str, dict[str, Any]] = {}
    for claim in cache.claims("contested ORDER BY id"):
        for name in claim.disputes:
            description = claim.reason.removeprefix("contested: ")
            empty = {"name": name, "kind": name.partition(":")[0], "description": description, "claims": []}
            found.setdefault(name, empty)["claims"].append(claim.as_json())
    for kind, name, rivals in cache.db.execute("SELECT kind, name, rivals FROM registers WHERE rivals != ''"):
        description = f"the {kind} of {name} is {rivals}"
        found[f"{kind}:{name}"] = {
            "name": f"{kind}:{name}",
            "kind": kind,
            "description": description,
            "claims": [],
        }
    return [found[name] for name in sorted(found)]


def needs_attention(store: Store, cache: Cache) -> str:
    """One line on what waits for a curator, or nothing."""
    inbox = os.path.join(store.path, "inbox", "pending")
    on_disk = sum(name[0] != "." for name in os.listdir(inbox)) if os.path.isdir(inbox) else 0
    waiting, disputed = max(cache.pending_count(), on_disk), cache.conflict_count()
    matters = [
        f"{counted(waiting, 'submission')} in the inbox" if waiting else "",
        counted(disputed, "conflict") if disputed else "",
        "unpushed work" if tracking.has_unpushed(store) else "",
    ]
    return f"For a curator: {', '.join(filter(None, matters))}. See `curate status`." if any(matters) else ""


def _damaged(cache: Cache) -> int:
    """A submission that was committed under a name of its own is astray, but no damage."""
    return int(
        cache.value("SELECT count(*) FROM files WHERE have IS NOT want AND path NOT LIKE 'inbox/pending/%'")
    )
