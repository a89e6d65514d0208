"""Our MCP server among an agent's servers, and what the agent needs in order to call its tools."""

from __future__ import annotations

from copy import deepcopy

from curator.errors import Refused
from curator.install.agents import Agent
from curator.install.launch import pinned_host, read_server_command, server_command
from curator.system.location import Store
from curator.user_files.configs import Config

SERVER = "curate"
# Every tool of the server, which offers only those of the actor's role.
ALLOW_RULE = f"mcp__{SERVER}"
# Codex starts a turn without the tools of any server that takes over a second to start, as the SDK may.
# It has no such setting for one server but `required`, with which it would not start at all without ours.
GRACE, GRACE_MILLISECONDS = "mcp_optional_startup_grace_ms", 10_000
# Codex hands a server little but HOME and PATH. These say where git's identity and the search model are.
_FORWARDED = (
    "XDG_CONFIG_HOME",
    "XDG_CACHE_HOME",
    "XDG_STATE_HOME",
    "GIT_CONFIG_GLOBAL",
    "HF_HOME",
    "HF_HUB_OFFLINE",
)


def add_server(config: Config, agent: Agent, store: Store) -> None:
    """An earlier entry keeps whatever else the user has set on it."""
    keys = (agent.servers_key, SERVER)
    earlier = deepcopy(config.table(agent.servers_key).get(SERVER))
    if earlier is not None and not read_server_command(earlier):
        raise Refused(
            f"{config.path} has an MCP server named {SERVER} that does not run `curate mcp`.",
            "Rename or remove that entry, and run the command again.",
        )
    command, *arguments = server_command(agent.name, store)
    defaults = {"type": "stdio"} if agent.name == "claude" else {"env_vars": list(_FORWARDED)}
    entry = config.table(*keys, make=True)
    entry.update({"command": command, "args": arguments} | (defaults if earlier is None else {}))
    if pinned_host():
        config.table(*keys, "env", make=True)["CURATE_HOST"] = pinned_host()
    elif config.table(*keys, "env").pop("CURATE_HOST", None) and not entry["env"]:
        del entry["env"]
    if entry != earlier:
        config.changes.append(f"{'add' if earlier is None else 'repair'} the MCP server")


def remove_server(config: Config, agent: Agent, original: Config | None) -> None:
    servers = config.table(agent.servers_key)
    if read_server_command(servers.get(SERVER)):
        del servers[SERVER]
        config.prune([agent.servers_key], original)
        config.changes.append("remove the MCP server")


def add_grace(settings: Config) -> None:
    if GRACE not in settings.data:
        settings.data[GRACE] = GRACE_MILLISECONDS
        settings.changes.append(f"wait up to {GRACE_MILLISECONDS // 1000} s for MCP servers to start")


def remove_grace(settings: Config, original: Config | None) -> None:
    """A value that the user has set stays."""
    if settings.data.get(GRACE) == GRACE_MILLISECONDS and not (original and GRACE in original.data):
        del settings.data[GRACE]
        settings.changes.append("stop waiting for MCP servers")


def allow_tools(settings: Config) -> None:
    if ALLOW_RULE not in settings.items("permissions", "allow"):
        settings.items("permissions", "allow", make=True).append(ALLOW_RULE)
        settings.changes.append("allow the MCP tools")


def disallow_tools(settings: Config, original: Config | None) -> None:
    """A rule that the user had before stays."""
    rules = settings.items("permissions", "allow")
    if ALLOW_RULE in rules and not (original and ALLOW_RULE in original.items("permissions", "allow")):
        rules.remove(ALLOW_RULE)
        settings.prune(("permissions", "allow"), original)
        settings.changes.append("remove the rule that allows the MCP tools")
