"""PreToolUse: the built-in guard, tool guards and the write gate."""

from __future__ import annotations

import os

from curator.cache.rule_index import TOOL, WRITE
from curator.hooks.event import Reply
from curator.hooks.gates.calls import Call
from curator.hooks.gates.matching import Gate, refuses

TYPE_CHECKING = False
if TYPE_CHECKING:
    from curator.hooks.event import Event
    from curator.hooks.gates.matching import RuleHit
    from curator.model.rules import Rule


def handle(event: Event) -> Reply | None:
    if event.settings["mode"] == "off":
        return None
    call = Call(event)
    if _may_concern_the_store(event, call):
        from curator.hooks.gates.role_guard import refusal

        if reason := refusal(event, call):
            return Reply(deny=reason)
    hits = _guard_hits(event, call) + _write_hits(event, call)
    if not hits:
        return None
    from curator.hooks.gates import hit_log, messages

    hit_log.record(event, hits, may_refuse=True)
    if any(refuses(event, hit) for hit in hits):
        return Reply(deny=messages.about(event, "call refused", hits))
    return Reply(context=messages.about(event, "call noted", hits))


def _may_concern_the_store(event: Event, call: Call) -> bool:
    """A rough and quick test, which spares most commands from being parsed."""
    store = os.path.realpath(event.store.path)
    if not call.command:
        return any(f"{change.path}/".startswith(f"{store}/") for change in call.changes)
    names = {"curat", "CURATE_STORE", *store.split("/")[-2:], *event.store.path.split("/")[-2:]}
    inside = f"{os.path.realpath(event.cwd)}/".startswith(f"{store}/")
    return inside or any(name in call.command for name in names)


def _guard_hits(event: Event, call: Call) -> list[RuleHit]:
    gate = Gate(event, TOOL)
    text = call.text() if gate else ""
    return gate.hits(text, lambda rule: rule.check_call(call.tool, text))


def _write_hits(event: Event, call: Call) -> list[RuleHit]:
    # A submission may have to spell out what a rule forbids, in order to propose or amend that rule.
    inbox = os.path.realpath(os.path.join(event.store.path, "inbox")) + "/" if call.changes else ""
    changes = [change for change in call.changes if change.text and not change.path.startswith(inbox)]
    if not changes:
        return []

    def check(rule: Rule) -> str:
        matches = (rule.check_write(change.text, change.before, change.is_prose) for change in changes)
        return next(filter(None, matches), "")

    return Gate(event, WRITE).hits("\n".join(change.text for change in changes), check)
