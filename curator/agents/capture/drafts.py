"""The drafts of this machine: one private file, outside git."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from curator.agents.capture.prompt import FILE, LOCK
from curator.agents.capture.statements import gist
from curator.errors import Unavailable
from curator.machine.files import read_state, write_state
from curator.machine.location import Store
from curator.memory.layout import make_id
from curator.memory.text import one_line
from validator.secrets import mask

if TYPE_CHECKING:
    from curator.agents.event import Event

_MOST = 1000


@dataclass
class Draft:
    id: str
    words: str
    project: str
    cwd: str
    agent: str
    session: str
    first_at: float
    last_at: float
    count: int = 0
    settled_count: int = 0  # Its count when it was last accepted or declined.
    submission: str = ""  # What it became, if it was accepted.
    claim: str = ""  # The claim that already said it.
    declined: str = ""  # Why it was not accepted.

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def keep(event: Event, statements: list[str]) -> None:
    """Call it under the drafts' lock. A repeat only counts on the first draft."""
    drafts, now = read_drafts(event.store), time.time()
    project, cwd, session = (mask(one_line(each)) for each in (event.checkout.name, event.cwd, event.session))
    for words in statements:
        name = make_id(f"{project}\n{gist(words)}".encode(errors="replace"))
        draft = drafts.setdefault(name, Draft(name, words, project, cwd, event.agent, session, now, now))
        draft.count, draft.last_at = draft.count + 1, now
    _write(event.store, drafts)


def all_drafts(store: Store) -> list[Draft]:
    """Oldest first, settled or not."""
    from curator.store.lock import locked

    # Wait for a hook that is still writing one. A read-only store cannot be locked, and is read as it is.
    if store.settings["capture"]:
        with suppress(Unavailable), locked(store, LOCK, patience=5):
            pass
    return list(read_drafts(store).values())


@contextmanager
def changing(store: Store) -> Iterator[dict[str, Draft]]:
    from curator.store.lock import locked

    with locked(store, LOCK):
        drafts = read_drafts(store)
        yield drafts
        _write(store, drafts)


def read_drafts(store: Store) -> dict[str, Draft]:
    drafts = {}
    for name, fields in read_state(store.local(FILE)).items():
        with suppress(TypeError):
            drafts[name] = Draft(**fields)
    return drafts


def _write(store: Store, drafts: dict[str, Draft]) -> None:
    """When there are too many, those that are settled go first, and then the oldest."""
    by_worth = sorted(drafts.values(), key=lambda draft: (not draft.settled_count, draft.last_at))
    kept = sorted(by_worth[-_MOST:], key=lambda draft: draft.first_at)
    write_state(store.local(FILE), {draft.id: draft.as_json() for draft in kept})
