"""Checks everything between a store and the agents, and changes nothing."""

from __future__ import annotations

from collections.abc import Iterator

from curator.install.agents import Agent
from curator.install.doctor import agent_checks, store_checks
from curator.install.doctor.check import Diagnosis, checked, is_cut_off, warning
from curator.system.location import Store


def examine(store: Store, agents: list[Agent], *, offline: bool = False) -> Iterator[tuple[str, Diagnosis]]:
    """Each check as soon as it is done, with its area: `store` or an agent's name."""
    told = set()
    for found in _examined(store, agents, offline or is_cut_off()):
        area, check = found
        # One bad file fails every check that reads it. Each run of a hook is told, with its time.
        if check.milliseconds is not None or (area, check.detail) not in told:
            told.add((area, check.detail))
            yield found


def _examined(store: Store, agents: list[Agent], offline: bool) -> Iterator[tuple[str, Diagnosis]]:
    tests = store_checks.TESTS if store.exists() else {"store": store_checks.TESTS["store"]}
    for name, test in tests.items():
        yield from (("store", check) for check in checked(name, test, store))
    if store.exists():
        yield from (("store", check) for check in checked("remote", store_checks.remote, store, offline))
    for agent in agents:
        for name, agent_test in agent_checks.tests_for(agent).items():
            yield from ((agent.name, check) for check in checked(name, agent_test, agent, store))
    if not agents:
        fix = "Start Claude Code or Codex once, then run `curate install`."
        yield "agents", warning("agents", "Neither agent has a configuration folder.", fix)
