"""`curate hook`: one event in, at most one JSON object out, and never a failure for the agent.

It runs on every prompt and tool call, so a handler's module is imported only when its event fires.
"""

from __future__ import annotations

import _signal as signal  # type: ignore[import-not-found]  # `signal` only adds enums, which are slow to build.
import json
import os
import sys

from curator.errors import Refused
from curator.hooks.event import CATCH_UP_LOCK, LAST_CALL, Event, Reply
from curator.system.location import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

AGENTS = ("claude", "codex")
DEADLINE_SECONDS = 4.0
# Both agents cut a longer context, and a cut rule may have lost its condition.
CONTEXT_BYTES = 10_000

# Each event's handlers, as module:function. A handler takes the event and returns a Reply or None.
HANDLERS = {
    "SessionStart": ("session_start", "compaction:after_compaction", "questions", "background_start"),
    "SubagentStart": ("session_start",),
    "UserPromptSubmit": ("gates.reminder", "prompt", "capture", "background_start"),
    "PreToolUse": ("gates.tool",),
    "Stop": ("gates.speech", "background_start"),
    "SubagentStop": ("gates.speech",),
    "PreCompact": ("context:before_compaction", "compaction:before_compaction"),
}
EVENTS = tuple(HANDLERS)
_ONLY_IF: dict[str, Callable[[Event], bool]] = {
    "capture": lambda event: event.settings["capture"],
    "compaction:after_compaction": lambda event: event.text("source") == "compact",
    "questions": lambda event: os.path.exists(event.store.machine.path("questions.json")),
    "background_start": lambda event: event.settings["sync_minutes"] > 0 and not event.probe,
}
_TAKE_CONTEXT = ("SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse")


class DeadlinePassed(BaseException):
    """Not an Exception, so that no handler or library swallows it."""


def run(arguments: list[str]) -> None:
    """Answer the event on standard input. Whatever goes wrong is logged, and the agent carries on."""
    options = _options(arguments)
    store = Store(options.get("--store"), host=options.get("--host", ""))
    event = None
    replies: list[Reply] = []
    previous = signal.signal(signal.SIGALRM, _interrupt)
    try:
        try:
            signal.setitimer(signal.ITIMER_REAL, _deadline(store))
            if event := _read_event(store, options):
                _dispatch(event, replies)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    except (Exception, DeadlinePassed, KeyboardInterrupt) as error:
        _fail(store, event, "hook", error)
    signal.signal(signal.SIGALRM, previous)
    if event:
        _print(portable_output(event.name, replies))
        event.close()


def _interrupt(*_: object) -> None:
    raise DeadlinePassed("the hook gave up, so as not to keep the agent waiting")


def _deadline(store: Store) -> float:
    """Once one hook has waited in vain for the cache, the next ones do not wait as long again."""
    if os.path.exists(store.local(CATCH_UP_LOCK)):
        from curator.hooks.background_start import is_catching_up

        if is_catching_up(store):
            return DEADLINE_SECONDS / 8
    return DEADLINE_SECONDS


def _options(arguments: list[str]) -> dict[str, str]:
    words = [part for word in arguments for part in (word.split("=", 1) if word[:2] == "--" else [word])]
    return dict(zip(words[::2], [*words[1::2], ""], strict=False))


def _read_event(store: Store, options: dict[str, str]) -> Event | None:
    """None if there is nothing to do."""
    if options.get("--agent") not in AGENTS or options.keys() - {"--agent", "--store", "--host"}:
        raise Refused("Usage: curate hook --agent claude|codex [--store DIR] [--host NAME]")
    data = sys.stdin.buffer.read()  # Even when switched off, so that the agent's write does not fail.
    try:
        payload = json.loads(data.decode("utf-8-sig", "replace"))
    except ValueError:
        payload = None
    if os.environ.get("CURATE_HOOKS") == "off":
        if isinstance(payload, dict) and not Event(store, options["--agent"], payload).probe:
            _note_call(store, options["--agent"])
        return None
    if not isinstance(payload, dict) or "hook_event_name" not in payload:
        raise Refused("Standard input does not hold a hook event as a JSON object.")
    event = Event(store, options["--agent"], payload)
    if event.name not in HANDLERS or _in_consolidator(event):
        return None
    store.head()  # Without a store, stop before a handler makes folders for its state.
    if not event.probe:
        _note_call(store, event.agent)
    return event


def _note_call(store: Store, agent: str) -> None:
    """For `doctor`: an agent that passes over its hooks says nothing of it."""
    stamp = store.machine.path(LAST_CALL.format(agent))
    try:
        if not os.path.exists(stamp):
            open(stamp, "wb").close()
        os.utime(stamp)
    except OSError:
        pass  # No store, or a read-only one.


def _in_consolidator(event: Event) -> bool:
    """Codex runs hooks while it rewrites its own memory, and would copy our claims into it for good."""
    home, folder = os.path.split(os.path.normpath(event.cwd))
    if folder not in ("memories", "memories_v2") or event.text("transcript_path"):
        return False
    codex_home = os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")
    return os.path.basename(home) == ".codex" or os.path.realpath(home) == os.path.realpath(codex_home)


def _dispatch(event: Event, replies: list[Reply]) -> None:
    """Add to `replies` one by one, so that the deadline loses only what is unfinished."""
    for handler in HANDLERS[event.name]:
        try:
            if handler not in _ONLY_IF or _ONLY_IF[handler](event):
                name, _, function = handler.partition(":")
                module = __import__(f"curator.hooks.{name}", fromlist=["handle"])
                if reply := getattr(module, function or "handle")(event):
                    replies.append(reply)
        except Exception as error:
            _fail(event.store, event, handler, error)


def _fail(store: Store, event: Event | None, handler: str, error: BaseException) -> None:
    from curator.hooks.background_start import finish_catching_up
    from curator.hooks.failures import record_failure

    record_failure(store, event, handler, error)
    if isinstance(error, DeadlinePassed) and event and not event.probe:
        finish_catching_up(store)


def portable_output(name: str, replies: list[Reply]) -> dict[str, Any]:
    """Only keys that both agents accept for this event: Codex drops a whole answer for one unknown key."""
    output: dict[str, Any] = {}
    specific: dict[str, str] = {}
    if name in _TAKE_CONTEXT and (context := _joined([reply.context for reply in replies])):
        specific["additionalContext"] = context
    if name == "PreToolUse" and (reason := "\n".join(reply.deny for reply in replies if reply.deny)):
        specific |= {"permissionDecision": "deny", "permissionDecisionReason": _encodable(reason)}
    if name.endswith("Stop") and (reason := "\n".join(reply.block for reply in replies if reply.block)):
        output |= {"decision": "block", "reason": _encodable(reason)}
    if notice := _joined([reply.notice for reply in replies]):
        output["systemMessage"] = notice
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": name, **specific}
    return output


def _joined(texts: list[str]) -> str:
    """Those that fit, each whole."""
    joined = ""
    for text in map(_encodable, filter(None, texts)):
        longer = f"{joined}\n{text}" if joined else text
        if len(longer.encode()) <= CONTEXT_BYTES:
            joined = longer
    return joined


def _encodable(text: str) -> str:
    """Half a surrogate pair, as from a file name that is not UTF-8, is not JSON to a strict parser."""
    return text.encode(errors="replace").decode()


def _print(output: dict[str, Any]) -> None:
    if output and sys.stdout:
        try:
            sys.stdout.write(json.dumps(output) + "\n")
            sys.stdout.flush()
        except OSError:
            sys.stdout = None  # Nobody is listening, and a failed flush at exit would change the status.
