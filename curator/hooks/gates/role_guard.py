"""The built-in guard: an agent keeps to the role of the actor that bears its name."""

import os

from curator.agents.adapter import ToolCall
from curator.hooks.event import Event
from curator.hooks.gates.hits import BLOCKED, CONTRACT, write_log

# These switch the gates off, act as a curator, or widen what evidence may read and run.
_GUARDED_SETTINGS = {"mode", "maintain_as", "auto_as", "auto_command", "allowed_commands", "roots"}

# The name of a message, and its values.
_Breach = tuple[str, ...]


def refusal(event: Event, call: ToolCall) -> str:
    """Why this call is not the agent's to make, if it is not."""
    breach = _Contract(event).breach(call)
    if not breach:
        return ""
    from curator.hooks.gates import messages
    from curator.model.agent_lines import as_data

    write_log(event, [(CONTRACT, "contract", BLOCKED)])
    return as_data(messages.phrase(event, breach[0], event.agent, breach[1][:200], event.agent))


class _Contract:
    def __init__(self, event: Event) -> None:
        self._event = event
        self._store = os.path.realpath(event.store.path)

    def breach(self, call: ToolCall) -> _Breach:
        if not call.command:
            return self._changed_file([write.path for write in call.writes], [])
        from curator.hooks.gates.shell import Effects

        effects = Effects(call.command, self._event.cwd)
        runs = (
            self._run(arguments) for store, arguments in effects.curate_runs if store in ("", self._store)
        )
        return next(filter(None, runs), ()) or self._changed_file(effects.written, effects.removed)

    def _rank(self, actor: str) -> int:
        """The height of the actor's role: 0 for a submitter, and for a name that is no actor's."""
        from curator.model.roles import ROLES

        role = self._event.reader.cache.roles.get(actor)
        return ROLES.index(role) if role in ROLES else 0

    def _run(self, arguments: list[str]) -> _Breach:
        from curator.hooks.gates.shell import option

        if "--help" in arguments or "-h" in arguments:
            return ()
        actor = option(arguments, "--as")
        if actor and actor != self._event.agent and self._rank(actor) > self._rank(self._event.agent):
            return "other actor", actor
        words = [
            word for word in arguments if word not in ("--json", "--store", option(arguments, "--store"))
        ]
        words = [word.lower().replace("-", "_") for word in words if not word.startswith("--store=")]
        changes_setting = words[:1] == ["config"] and len(words) > 2 and words[1:] != ["mode", "blocking"]
        guarded = sorted(_GUARDED_SETTINGS.intersection(words[1:3])) if changes_setting else []
        return ("setting", guarded[0]) if guarded and not self._rank(self._event.agent) else ()

    def _changed_file(self, written: list[str], removed: list[str]) -> _Breach:
        paths = [path for path in written if _holds(self._store, path) and not self._is_new_submission(path)]
        paths += [path for path in removed if _holds(self._store, path) and not self._is_scratch(path)]
        paths += [self._store for path in removed if _holds(path.removesuffix("*"), self._store)]
        if paths and not self._rank(self._event.agent):
            return "store file", os.path.relpath(paths[0], self._store)
        return ()

    def _is_new_submission(self, path: str) -> bool:
        return self._is_scratch(path) or (self._is_pending(path) and not os.path.lexists(path))

    def _is_scratch(self, path: str) -> bool:
        """Whether it is the name under which a careful writer drops a file before renaming it."""
        return self._is_pending(path) and path.endswith((".tmp", ".part"))

    def _is_pending(self, path: str) -> bool:
        return os.path.dirname(path) == os.path.join(self._store, "inbox", "pending")


def _holds(folder: str, path: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")
