"""The line that tells a starting session what waits for a curator. Hooks load this module."""

from __future__ import annotations

from curator.model.text import counted
from curator.store import tracking
from curator.store.inbox_folder import dropped_paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from curator.cache.queries import Cache
    from curator.system.location import Store


def needs_attention(store: Store, cache: Cache) -> str:
    """Says in one line what waits, or nothing. A dropped file counts unread, since a hook cannot validate."""
    waiting, conflicts = cache.pending_count() + len(dropped_paths(store, cache)), cache.conflict_count()
    matters = [
        f"{counted(waiting, 'submission')} in the inbox" if waiting else "",
        counted(conflicts, "conflict") if conflicts else "",
        "unpushed work" if tracking.has_unpushed(store) else "",
    ]
    return f"For a curator: {', '.join(filter(None, matters))}. See `curate status`." if any(matters) else ""
