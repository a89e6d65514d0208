"""One adapter for each agent. Every file here is one, but for adapter.py and entries.py."""

import os

from curator.agents.adapter import Adapter


def agent_names() -> list[str]:
    """The names of all agents, in order. No adapter is loaded for this."""
    files = {file for folder in __path__ for file in os.listdir(folder)} - {"adapter.py", "entries.py"}
    return sorted(file[:-3] for file in files if file.endswith(".py") and file[0].isalpha())


def adapter_for(name: str) -> Adapter:
    """The adapter of one of `agent_names()`."""
    adapter: Adapter = __import__(f"{__name__}.{name}", fromlist=["ADAPTER"]).ADAPTER
    return adapter


def all_adapters() -> list[Adapter]:
    return [adapter_for(name) for name in agent_names()]


def default_roles(curator: str = "") -> dict[str, str]:
    """The roles in a new store: it has one curator, and every other agent submits."""
    from curator.model.roles import OWNER

    curator = curator or next(agent.name for agent in all_adapters() if agent.default_role == "curator")
    return dict.fromkeys(agent_names(), "submitter") | {curator: "curator", OWNER: "owner"}


def running_session() -> str:
    """The session id of the agent that started this process, or nothing."""
    return next(filter(None, (os.environ.get(agent.session_variable) for agent in all_adapters())), "")


def find_agents(names: tuple[str, ...] = ()) -> list[Adapter]:
    """Those named, or else those whose home exists."""
    named = [adapter_for(name) for name in dict.fromkeys(names)]
    return named or [agent for agent in all_adapters() if os.path.isdir(agent.home())]
