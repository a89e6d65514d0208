"""Whether an agent will run our hooks, and may call our tools."""

from __future__ import annotations

import os
import shlex
import shutil
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase

from curator.hooks.dispatch import EVENTS
from curator.install import skill, trust
from curator.install.agents import Agent
from curator.install.doctor.calls import hooks_are_called
from curator.install.doctor.check import Diagnosis, failure, fine, is_cut_off, warning
from curator.install.doctor.probes import probe_hook, probe_server
from curator.install.hooks import Hook, our_hooks, require_known_keys
from curator.install.launch import Launch, how_to_choose, program, read_server_command
from curator.install.server import ALLOW_RULE, GRACE, GRACE_MILLISECONDS, SERVER
from curator.system.location import Store
from curator.user_files.configs import Config, Configs, lookup

INSTALL = "Run `curate install`."
Test = Callable[[Agent, Store], Iterator[Diagnosis]]


def tests_for(agent: Agent) -> dict[str, Test]:
    own: dict[str, Test] = (
        {"switches": claude_switches, "permission": claude_permission}
        if agent.name == "claude"
        else {
            "switches": codex_switches,
            "trust": codex_trust,
            "waiting": codex_waits,
            "permission": codex_permission,
        }
    )
    common = {"hooks": registration, "runs": hook_runs, "calls": hooks_are_called, "mcp": server_runs}
    return {**common, **own, "skill": skill_is_there}


def registration(agent: Agent, store: Store) -> Iterator[Diagnosis]:
    hooks = _hooks(agent)
    events = [hook.event for hook in hooks]
    if missing := [event for event in EVENTS if event not in events]:
        which = f"no hook for {', '.join(missing)}" if hooks else "none of curate's hooks"
        yield failure("hooks", f"{agent.hooks_file} has {which}.", INSTALL)
    elif sorted(events) != sorted(EVENTS):
        yield warning("hooks", f"{agent.hooks_file} has more of curate's hooks than it needs.", INSTALL)
    elif problem := _misdirected("hooks", [hook.launch for hook in hooks if hook.launch], store):
        yield problem
    else:
        yield fine("hooks", f"{len(hooks)} registered in {agent.hooks_file}.")
    if os.environ.get("CURATE_HOOKS") == "off":
        yield warning("hooks", "CURATE_HOOKS is off, so the hooks do nothing.", "Unset that variable.")


def hook_runs(agent: Agent, store: Store) -> Iterator[Diagnosis]:
    for hook in _hooks(agent):
        if hook.launch and shutil.which(hook.launch.program[0]) and store.exists():
            yield probe_hook(hook.event, shlex.split(hook.handler["command"]))


def server_runs(agent: Agent, store: Store) -> Iterator[Diagnosis]:
    entry = _file(agent, servers=True).table(agent.servers_key, SERVER)
    if not (launch := read_server_command(entry)):
        yield failure("mcp", f"{agent.servers_file} does not have curate's MCP server.", INSTALL)
    elif problem := _misdirected("mcp", [launch], store):
        yield problem
    elif launch.options.get("--as") != agent.name:
        yield warning("mcp", f"The server does not run as {agent.name}.", INSTALL)
    elif is_cut_off():
        yield warning("mcp", "The server cannot be tried in Codex's sandbox.", "Run this in a terminal.")
    elif store.exists():
        yield probe_server(entry, agent.name)


def _misdirected(name: str, launches: Iterable[Launch], store: Store) -> Diagnosis | None:
    for launch in launches:
        found = shutil.which(launch.program[0])
        if not found:
            return failure(name, f"curate is no longer at {launch.program[0]}.", INSTALL)
        if not launch.uses(store):
            other = Store(launch.options.get("--store"))
            fix = f"{how_to_choose(other)} Or, to give it this one, run `curate install`."
            detail = f"The agent is given the store {other.path}, not {store.path}."
            return failure(name, detail, fix if other.exists() else INSTALL)
        if os.path.realpath(found) != os.path.realpath(program()[0]):
            return warning(name, f"The agent runs another copy of curate, {found}.", INSTALL)
    return None


def claude_switches(agent: Agent, store: Store) -> Iterator[Diagnosis]:
    if _file(agent).data.get("disableAllHooks"):
        yield failure("switches", "All hooks are off.", f"Remove disableAllHooks from {agent.hooks_file}.")


def claude_permission(agent: Agent, store: Store) -> Iterator[Diagnosis]:
    settings = _file(agent)

    def covers(kind: str, tool: str) -> bool:
        rules = [str(rule) for rule in settings.items("permissions", kind)]
        return any(rule == ALLOW_RULE or fnmatchcase(f"{ALLOW_RULE}__{tool}", rule) for rule in rules)

    needed = ("search", "submit")
    if any(covers("deny", tool) for tool in needed):
        fix = f"Remove that rule from permissions.deny in {agent.hooks_file}."
        yield failure("permission", "A rule forbids curate's MCP tools.", fix)
    elif any(covers("ask", tool) for tool in needed):
        fix = f"If you do not want that, remove the rule from permissions.ask in {agent.hooks_file}."
        yield warning("permission", "A rule has you asked about curate's MCP tools.", fix)
    elif all(covers("allow", tool) for tool in needed):
        yield fine("permission", "The MCP tools are allowed.")
    else:
        yield failure(
            "permission", "No rule allows the MCP tools, so a headless session cannot call them.", INSTALL
        )


def codex_switches(agent: Agent, store: Store) -> Iterator[Diagnosis]:
    hooks_file, settings = _file(agent), _file(agent, servers=True)
    if lookup(settings.data, "features", "hooks") is False:
        fix = f"Remove `hooks = false` from [features] in {settings.path}."
        yield failure("switches", "All hooks are off.", fix)
    hooks = our_hooks(hooks_file)
    if off := [hook for hook in hooks if trust.state_of(settings, hooks_file, hook, "enabled") is False]:
        yield failure(
            "switches", f"Switched off: {_events(off)}.", "Start `codex` and enable them under /hooks."
        )
    if hooks_file.bom:
        yield failure("switches", f"Codex ignores {hooks_file.path} for its byte order mark.", INSTALL)
    require_known_keys(hooks_file)


def codex_trust(agent: Agent, store: Store) -> Iterator[Diagnosis]:
    if hooks := trust.untrusted(_file(agent, servers=True), _file(agent)):
        yield failure("trust", f"Not trusted, so Codex skips them: {_events(hooks)}.", trust.HOW_TO_TRUST)
    elif _hooks(agent):
        yield fine("trust", "The hooks are trusted.")


def codex_waits(agent: Agent, store: Store) -> Iterator[Diagnosis]:
    settings = _file(agent, servers=True)
    entry, grace = settings.table(agent.servers_key, SERVER), settings.data.get(GRACE, 1000)
    # With 0 it waits for as long as a server takes.
    if entry and not entry.get("required") and isinstance(grace, int) and 0 < grace < 3000:
        fix = f"Set {GRACE} = {GRACE_MILLISECONDS} at the top of {settings.path}."
        yield warning("waiting", "Codex may begin a session before the MCP tools are there.", fix)


def codex_permission(agent: Agent, store: Store) -> Iterator[Diagnosis]:
    settings = _file(agent, servers=True)
    keys = (agent.servers_key, SERVER)
    entry, where = settings.table(*keys), f"[{'.'.join(keys)}] in {settings.path}"
    if entry.get("enabled") is False:
        yield failure(
            "permission", "The MCP server is switched off.", f"Remove `enabled = false` from {where}."
        )
    elif "submit" in settings.items(*keys, "disabled_tools") or (
        "enabled_tools" in entry and "submit" not in settings.items(*keys, "enabled_tools")
    ):
        yield failure(
            "permission", "The tool `submit` is switched off.", f"Mend the lists of tools of {where}."
        )
    elif entry.get("default_tools_approval_mode") in ("prompt", "writes"):
        fix = f"If you do not want that, remove default_tools_approval_mode from {where}."
        yield warning("permission", "The MCP tools need approval, so `codex exec` cannot call them.", fix)
    elif entry:
        yield fine("permission", "The MCP tools run without approval.")


def skill_is_there(agent: Agent, store: Store) -> Iterator[Diagnosis]:
    if skill.is_up_to_date(config := Configs()[agent.skill_file]):
        yield fine("skill", str(agent.skill_file))
    else:
        yield warning(
            "skill", f"{agent.skill_file} is {'out of date' if config.text else 'missing'}.", INSTALL
        )


def _file(agent: Agent, *, servers: bool = False) -> Config:
    return Configs()[agent.servers_file if servers else agent.hooks_file]


def _hooks(agent: Agent) -> list[Hook]:
    return our_hooks(_file(agent))


def _events(hooks: list[Hook]) -> str:
    return ", ".join(hook.event for hook in hooks)
