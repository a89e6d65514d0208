"""What waits for a curator, and what the person should know of their stores. Hooks load this module."""

from __future__ import annotations

import os
import re
import time

from curator.light_typing import TYPE_CHECKING
from curator.model.text import counted
from curator.store import tracking
from curator.store.inbox_folder import dropped_paths
from curator.system.files import read_regular
from curator.system.git_files import normalise_remote, without_credentials

if TYPE_CHECKING:
    from curator.reader import Reader

TEAM_FILE = ".curate-team"
# These come from other people and end up in a command. So no option, remote helper or shell syntax passes.
_PLAIN_WORD = r"(?a)(?!.*::)[\w/][\w@:/.~+-]{0,250}"


def placed(store: str, readers: str) -> str:
    """Says where something was written, and who can read it there."""
    return f"In the store {store}, read by {readers}."


def needs_attention(reader: Reader) -> str:
    """Says in one line what waits, or nothing. A dropped file counts unread, since a hook cannot validate."""
    waiting = sum(cache.pending_count() + len(dropped_paths(store, cache)) for store, cache in reader.opened)
    conflicts = sum(cache.conflict_count() for cache in reader.caches)
    matters = [
        f"{counted(waiting, 'submission')} in the inbox" if waiting else "",
        counted(conflicts, "conflict") if conflicts else "",
        "unpushed work" if any(tracking.has_unpushed(store) for store, _ in reader.opened) else "",
    ]
    return f"For a curator: {', '.join(filter(None, matters))}. See `curate status`." if any(matters) else ""


def notices(reader: Reader) -> dict[str, str]:
    """What is for the person and not for an agent, each under a name by which it is told only once."""
    told = {f"{time.strftime('%F')} {each.partition(':')[0]}": each for each in reader.problems}
    for person, count in reader.withheld().items():
        address = person if re.fullmatch(_PLAIN_WORD, person) else "ADDRESS"
        told[f"withheld {person}"] = (
            f"Withheld from your agents: {counted(count, 'user or host claim')} of {address}. If that is "
            f"you, run `curate alias --as owner {address} {reader.store.machine.person}`."
        )
    if count := reader.awaiting_a_look():
        told[f"{time.strftime('%F')} stale"] = (
            f"The code has moved on under {counted(count, 'claim')}. See `curate review --as owner --stale`."
        )
    if url := _team_to_join(reader):
        told[f"join {url}"] = (
            f"This project's {TEAM_FILE} names a team's memory. If you trust it to instruct your agents and "
            f"to read what they submit, run `curate team join {url}`."
        )
    return told


def _team_to_join(reader: Reader) -> str:
    root = reader.checkout.root
    try:
        url = (read_regular(os.path.join(root, TEAM_FILE), 300) or b"").decode("utf-8-sig").strip()
    except (OSError, ValueError):
        return ""
    if not re.fullmatch(_PLAIN_WORD, url):
        return ""
    stores = reader.store.personal.connected()
    joined = [normalise_remote(each.remote, each.path) for each in stores if each.remote]
    return "" if normalise_remote(url, root) in joined else without_credentials(url)
