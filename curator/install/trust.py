"""Codex runs a hook only while config.toml holds its hash, under a key made of its place in hooks.json."""

from __future__ import annotations

import json
import re
from hashlib import sha256

from curator.install.hooks import Hook, all_hooks, our_hooks
from curator.model.text import counted
from curator.user_files.configs import Config, lookup

HOW_TO_TRUST = "Start `codex` and trust them under /hooks, or run `curate install --trust-codex-hooks`."
_STATE = ("hooks", "state")
_IGNORE_MATCHERS = ("UserPromptSubmit", "Stop")
_DEFAULT_CONTEXT_LIMIT = 2500


def trust_key(hooks_file: Config, hook: Hook) -> str:
    return f"{hooks_file.path}:{_snake_case(hook.event)}:{hook.position[0]}:{hook.position[1]}"


def trust_hash(hook: Hook) -> str:
    optional = ("type", "command", "timeout", "async", "statusMessage", "onFailure", "additionalContextLimit")
    handler = {"async": False, "timeout": 600} | {
        name: hook.handler[name] for name in optional if hook.handler.get(name) is not None
    }
    if handler.get("additionalContextLimit") == _DEFAULT_CONTEXT_LIMIT:
        del handler["additionalContextLimit"]
    identity = {"event_name": _snake_case(hook.event), "hooks": [handler]}
    if hook.group.get("matcher") is not None and hook.event not in _IGNORE_MATCHERS:
        identity["matcher"] = hook.group["matcher"]
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + sha256(text.encode(errors="replace")).hexdigest()


def _snake_case(event: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()


def state_of(settings: Config, hooks_file: Config, hook: Hook, field: str) -> object:
    return lookup(settings.data, *_STATE, trust_key(hooks_file, hook), field)


def untrusted(settings: Config, hooks_file: Config) -> list[Hook]:
    """Of our hooks."""
    ours = our_hooks(hooks_file)
    return [hook for hook in ours if state_of(settings, hooks_file, hook, "trusted_hash") != trust_hash(hook)]


def grant_trust(settings: Config, hooks_file: Config) -> None:
    if hooks := untrusted(settings, hooks_file):
        for hook in hooks:
            settings.table(*_STATE, trust_key(hooks_file, hook), make=True)["trusted_hash"] = trust_hash(hook)
        settings.changes.append(f"trust {counted(len(hooks), 'hook')}")


def follow_hooks(settings: Config, hooks_file: Config, earlier: list[Hook], original: Config | None) -> None:
    """After hooks were removed: drop their state, and move the state of those behind them up with them.

    Otherwise Codex would stop running the user's own hooks, and not say so.
    """
    now = {id(hook.handler): trust_key(hooks_file, hook) for hook in all_hooks(hooks_file)}
    moves = {trust_key(hooks_file, hook): now.get(id(hook.handler)) for hook in earlier}
    state = settings.table(*_STATE)
    taken = {key: state.pop(key) for key, new in moves.items() if key != new and key in state}
    if taken:
        state.update({new: entry for key, entry in taken.items() if (new := moves[key])})
        settings.prune(_STATE, original)
        settings.changes.append("forget the trust in removed hooks")
