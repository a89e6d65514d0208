"""Our entries among an agent's hooks. Both agents nest them alike: event, group, handler."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from curator.hooks.dispatch import DEADLINE_SECONDS, EVENTS
from curator.install.launch import Launch, read_hook_command
from curator.model.text import counted
from curator.user_files.configs import Config, lookup

# A hook keeps its own deadline. This is for one that cannot even start, where the agents wait minutes.
_TIMEOUT_SECONDS = int(DEADLINE_SECONDS) + 6


class Hook(NamedTuple):
    event: str
    position: tuple[int, int]  # Of its group in the event, and of the handler in that group.
    group: dict[str, Any]
    handler: dict[str, Any]

    @property
    def launch(self) -> Launch | None:
        """None for a hook that is not ours."""
        return None if "args" in self.handler else read_hook_command(self.handler.get("command"))


def all_hooks(config: Config) -> Iterator[Hook]:
    for event, groups in config.table("hooks").items():
        for group_number, group in _numbered_tables(groups):
            for number, handler in _numbered_tables(lookup(group, "hooks")):
                yield Hook(event, (group_number, number), group, handler)


def our_hooks(config: Config) -> list[Hook]:
    return [hook for hook in all_hooks(config) if hook.launch]


def _numbered_tables(items: object) -> list[tuple[int, dict[str, Any]]]:
    return [pair for pair in enumerate(items if isinstance(items, list) else []) if isinstance(pair[1], dict)]


def add_hooks(config: Config, command: str) -> None:
    """One for each event. An earlier one keeps its place and whatever the user has set on it."""
    kept: dict[str, Hook] = {}
    spare = []
    for hook in our_hooks(config):
        if hook.event in kept or hook.event not in EVENTS:
            spare.append(hook)
        else:
            kept[hook.event] = hook
    stale = [hook for hook in kept.values() if hook.handler["command"] != command]
    missing = [event for event in EVENTS if event not in kept]
    for hook in stale:
        hook.handler["command"] = command
    for event in missing:
        handler = {"type": "command", "command": command, "timeout": _TIMEOUT_SECONDS}
        config.items("hooks", event, make=True).append({"hooks": [handler]})
    _note(config, "add", len(missing))
    _note(config, "repair", len(stale))
    remove_hooks(config, spare, None)


def remove_hooks(config: Config, hooks: list[Hook], original: Config | None) -> None:
    for hook in reversed(hooks):
        group_number, number = hook.position
        del hook.group["hooks"][number]
        if not hook.group["hooks"]:
            del config.items("hooks", hook.event)[group_number]
        config.prune(("hooks", hook.event), original)
    _note(config, "remove", len(hooks))


def _note(config: Config, verb: str, number: int) -> None:
    if number:
        config.changes.append(f"{verb} {counted(number, 'hook')}")


def require_known_keys(config: Config) -> None:
    """For Codex's hooks.json."""
    if unknown := sorted(config.data.keys() - {"hooks", "description"}):
        raise config.refusal(f"has the top-level key `{unknown[0]}`, which makes Codex ignore the whole file")
