"""Install and uninstall. Every edit is worked out first, so one bad file stops them before any is written."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any, NamedTuple

from curator.errors import Refused
from curator.hooks.dispatch import AGENTS
from curator.install import hooks, server, skill, trust
from curator.install.agents import Agent, find_agents
from curator.install.launch import hook_command
from curator.publish import blocks
from curator.system.location import Store
from curator.user_files.backups import Backups, FileEdit, editing, require_writable
from curator.user_files.configs import Config, Configs


class Wishes(NamedTuple):
    """`block` is None to leave the blocks as they are."""

    trust: bool = False
    block: bool | None = None
    project_files: tuple[Path, ...] = ()


class Installation(NamedTuple):
    changes: list[FileEdit]
    notes: list[str]
    backups: str | None

    def as_json(self) -> dict[str, Any]:
        return {
            "files": [each.as_json() for each in self.changes],
            "notes": self.notes,
            "backups": self.backups,
        }


def install(store: Store, agents: list[Agent], wishes: Wishes, *, dry_run: bool = False) -> Installation:
    with nullcontext() if dry_run else editing():
        configs, ledger = Configs(), Backups()
        notes = [note for agent in agents for note in _connect(agent, store, configs, wishes.trust)]
        wanted = _place_blocks(store, agents, configs, wishes)
        dropped = [configs[path] for path in _files_with_blocks(store, agents, configs) if path not in wanted]
        if wishes.block is False:
            for config in dropped:
                blocks.remove_block(config)
        changes = [
            _taken_back(config, ledger) if config in dropped else FileEdit(config, config.content())
            for config in configs.changed()
        ]
        if not dry_run:
            _write(ledger, changes)
            ledger.forget([change for change in changes if change.config in dropped])
            blocks.keep_blocks(store, wanted)
    return Installation(changes, notes, ledger.backups)


def uninstall(store: Store, agents: list[Agent], *, dry_run: bool = False) -> Installation:
    """For all agents, it also takes the blocks out of projects' files. The store need not exist."""
    others = [agent for agent in find_agents(AGENTS) if agent not in agents]
    with nullcontext() if dry_run else editing():
        configs, ledger = Configs(), Backups()
        # Both agents' skills, or instructions, are often links to the same place.
        in_use = {
            path.resolve()
            for agent in others
            if _has_our_hooks(agent.hooks_file)
            for path in (agent.skill_file, *agent.instructions_files)
        }
        for agent in agents:
            _disconnect(agent, configs, ledger)
            if agent.skill_file.resolve() not in in_use:
                skill.remove_skill(configs[agent.skill_file])
        own = {path for agent in agents for path in agent.instructions_files}
        kept, in_projects = blocks.kept_blocks(store), blocks.project_blocks()
        found = _files_with_blocks(store, agents, configs, in_projects)
        for path in found:
            in_project = kept.get(path) or path in in_projects
            if (path in own and path.resolve() not in in_use) or (in_project and not others):
                blocks.remove_block(configs[path])
        changes = [_taken_back(config, ledger) for config in configs.changed()]
        if not dry_run:
            _write(ledger, changes)
            ledger.forget(changes)
            left = [path for path in found if path in kept and blocks.has_block(configs[path])]
            blocks.keep_blocks(store, {path: kept[path] for path in left})
    return Installation(changes, _left_elsewhere(ledger), ledger.backups)


def _left_elsewhere(ledger: Backups) -> list[str]:
    """One agent may have several folders, such as one for each account."""
    here = {agent.hooks_file.resolve() for agent in find_agents(AGENTS)}
    return [
        f"{path} still has curate's hooks. To take them out, run this again with CLAUDE_CONFIG_DIR or "
        "CODEX_HOME as it was for that install."
        for path in ledger.files()
        if path not in here and _has_our_hooks(path)
    ]


def _has_our_hooks(path: Path) -> bool:
    with suppress(Refused):
        return bool(hooks.our_hooks(Configs()[path]))
    return False


def _write(ledger: Backups, changes: list[FileEdit]) -> None:
    for change in changes:
        require_writable(change)
    ledger.write(changes)


def _connect(agent: Agent, store: Store, configs: Configs, grant_trust: bool) -> list[str]:
    """Returns what is left for the user to do."""
    hooks_file, servers_file = configs[agent.hooks_file], configs[agent.servers_file]
    earlier = list(hooks.all_hooks(hooks_file))
    hooks.add_hooks(hooks_file, hook_command(agent.name, store))
    server.add_server(servers_file, agent, store)
    skill.add_skill(configs[agent.skill_file])
    if agent.name == "claude":
        server.allow_tools(hooks_file)
        return []
    server.add_grace(servers_file)
    hooks.require_known_keys(hooks_file)
    if hooks_file.bom:
        hooks_file.bom = b""
        hooks_file.changes.append("drop the byte order mark, which makes Codex ignore the file")
    trust.follow_hooks(servers_file, hooks_file, earlier, None)
    if grant_trust:
        trust.grant_trust(servers_file, hooks_file)
    if trust.untrusted(servers_file, hooks_file):
        return [f"Codex skips the hooks, in silence, until they are trusted. {trust.HOW_TO_TRUST}"]
    return []


def _disconnect(agent: Agent, configs: Configs, ledger: Backups) -> None:
    hooks_file, servers_file = configs[agent.hooks_file], configs[agent.servers_file]
    earlier = list(hooks.all_hooks(hooks_file))
    hooks.remove_hooks(hooks_file, hooks.our_hooks(hooks_file), ledger.original(hooks_file))
    server.remove_server(servers_file, agent, ledger.original(servers_file))
    if not (hooks_file.changes or servers_file.changes or ledger.original(hooks_file)):
        return  # It was never installed, so the settings below are the user's own.
    if agent.name == "claude":
        server.disallow_tools(hooks_file, ledger.original(hooks_file))
    else:
        server.remove_grace(servers_file, ledger.original(servers_file))
        trust.follow_hooks(servers_file, hooks_file, earlier, ledger.original(servers_file))


def _place_blocks(store: Store, agents: list[Agent], configs: Configs, wishes: Wishes) -> dict[Path, bool]:
    """Returns the blocks to keep from now on, as `block.kept_blocks` does."""
    if wishes.block is False:
        return {}
    kept = blocks.kept_blocks(store)
    wanted = {path: kept.get(path, False) for path in _files_with_blocks(store, agents, configs)}
    for agent in agents if wishes.block else ():
        with_text = [path for path in agent.instructions_files if (configs[path].text or "").strip()]
        wanted[with_text[0] if with_text else agent.instructions_files[-1]] = False
    for path in wishes.project_files:
        if path.suffix.lower() not in (".md", ".mdc") or not path.parent.is_dir():
            raise Refused(
                f"{path} is not a Markdown file in an existing folder.", "Name one such as AGENTS.md."
            )
        wanted[path] = True
    for path, in_project in wanted.items():
        blocks.put_block(configs[path], store, in_project=in_project)
    return wanted


def _files_with_blocks(
    store: Store, agents: list[Agent], configs: Configs, more: Sequence[Path] = ()
) -> list[Path]:
    """A fault in a file that was never given a block is none of our business."""
    kept, found = blocks.kept_blocks(store), []
    own = [path for agent in agents for path in agent.instructions_files]
    for path in dict.fromkeys([*own, *kept, *more]):
        with nullcontext() if path in kept else suppress(Refused):
            if blocks.has_block(configs[path]):
                found.append(path)
    return found


def _taken_back(config: Config, ledger: Backups) -> FileEdit:
    """A file with nothing left but what it had before gets its old bytes back, or goes if we made it."""
    content, original = config.content(), ledger.original(config)
    if content is not None and original and _substance(content) == _substance(original.before):
        content = original.before
    return FileEdit(config, content)


def _substance(content: bytes | None) -> str:
    text = (content or b"").decode("utf-8-sig", "surrogateescape").rstrip()
    return "" if "".join(text.split()) == "{}" else text
