"""An agent's hook event, and what a handler may answer. Every hook loads this module."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from curator.cache.queries import Cache
    from curator.system.location import Store
    from curator.system.projects import Project

CATCH_UP_LOCK = "catch-up.lock"
LAST_CALL = "called-by-{}"


class Reply:
    """`context` is for the model and `notice` for the user. `deny` refuses a tool call, `block` a stop."""

    def __init__(self, context: str = "", deny: str = "", block: str = "", notice: str = "") -> None:
        self.context = context
        self.deny = deny
        self.block = block
        self.notice = notice


class Event:
    """The checkout and the cache are opened on first use, so a handler pays only for what it needs."""

    def __init__(self, store: Store, agent: str, payload: dict[str, Any]) -> None:
        self.store = store
        self.agent = agent
        self.payload = payload
        self.settings = store.settings
        self.host = store.host
        self.name = self.text("hook_event_name")
        self.cwd = self.text("cwd") or os.getcwd()
        # A subagent keeps its parent's session id, but has a context of its own.
        self.session = ".".join(filter(None, [self.text("session_id"), self.text("agent_id")]))
        self.probe = payload.get("curate_probe") is True  # Made up by `doctor`: leave no state.
        self._checkout: Project | None = None
        self._cache: Cache | None = None

    def text(self, field: str) -> str:
        """A field of the payload; empty if it is missing or null."""
        value = self.payload.get(field)
        return value if isinstance(value, str) else ""

    @property
    def checkout(self) -> Project:
        if self._checkout is None:
            from curator.system.projects import identify

            self._checkout = identify(self.cwd)
        return self._checkout

    @property
    def project(self) -> str:
        """The name under which this checkout's claims are kept."""
        return self.cache.project_name(self.checkout.name)

    @property
    def audiences(self) -> tuple[str, ...]:
        from curator.model.claim import audiences

        return audiences(self.project, self.host, self.checkout.folder)

    @property
    def cache(self) -> Cache:
        if self._cache is None:
            from curator.cache.open import open_cache

            self._cache = open_cache(self.store)
        return self._cache

    def learn_checkout(self) -> None:
        """Let evidence for this project be checked here from now on."""
        from curator.system.projects import learn_root

        if not self.probe:
            learn_root(self.store, self.checkout)

    def close(self) -> None:
        if self._cache is not None:
            self._cache.db.close()
