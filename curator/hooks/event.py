"""What a handler is given: the agent's event, with the store and the checkout that it concerns."""

from __future__ import annotations

import os

from curator.agents import adapter_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from curator.agents.adapter import Adapter, AgentEvent
    from curator.cache.queries import Cache
    from curator.system.location import Store
    from curator.system.projects import Project

CATCH_UP_LOCK = "catch-up.lock"


class Event:
    """The checkout and the cache are opened on first use, so a handler pays only for what it needs."""

    def __init__(self, store: Store, agent: str, sent: AgentEvent, probe: bool = False) -> None:
        self.store = store
        self.agent = agent
        self.sent = sent
        self.probe = probe  # Made up by `doctor`: leave no state.
        self.settings = store.settings
        self.host = store.host
        self.name = sent.name
        self.cwd = sent.cwd or os.getcwd()
        self.session = ".".join(filter(None, [sent.session_id, sent.subagent]))  # Each has its own context.
        self._checkout: Project | None = None
        self._cache: Cache | None = None

    @property
    def adapter(self) -> Adapter:
        return adapter_for(self.agent)

    def session_file(self, folder: str, suffix: str = "") -> str:
        """The file that this session or subagent has in one of the machine's folders."""
        name = "".join(letter if letter.isascii() and letter.isalnum() else "-" for letter in self.session)
        return self.store.machine.path(folder, name[-200:] + suffix)

    def reminders_file(self) -> str:
        """Where hits wait for the session's next prompt. Its subagents share the file."""
        name = self.sent.session_id.encode(errors="replace")[-100:].hex()
        return self.store.machine.path("reminders", f"{name}.jsonl")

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
