"""A Stop hook can reach the agent only by sending it back. Other hits wait here for the next prompt."""

from __future__ import annotations

import os

from curator.hooks.event import Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from curator.hooks.event import Event
    from curator.hooks.gates.matching import RuleHit


def handle(event: Event) -> Reply | None:
    # Codex also fires this event for a subagent's task.
    if event.probe or event.text("agent_id") or not os.path.exists(path := _path(event)):
        return None
    from curator.cache.rule_index import SPEECH
    from curator.hooks.gates import hit_log, messages
    from curator.hooks.gates.matching import RuleHit, still_stands
    from curator.model.rules import Rule

    kept = {str(entry.get("rule")): entry for entry in hit_log.read(path)}
    claims = event.cache.claims_by_id(kept)
    os.unlink(path)
    hits = [
        RuleHit(claim, Rule(claim.rule), SPEECH, str(kept[claim.id].get("matched")))
        for claim in claims.values()
        if claim.rule and still_stands(event, claim)
    ]
    if not hits or event.settings["mode"] == "off":
        return None
    delegated = all(kept[hit.claim.id].get("subagent") for hit in hits)
    return Reply(context=messages.about(event, "subagent noted" if delegated else "reply noted", hits))


def keep(event: Event, hits: list[RuleHit]) -> None:
    """A subagent gets no further prompt, so its parent is told."""
    from curator.hooks.gates import hit_log

    if event.text("session_id") and not event.probe:
        subagent = event.name == "SubagentStop"
        hit_log.append(
            _path(event), [{"rule": h.claim.id, "matched": h.matched, "subagent": subagent} for h in hits]
        )


def _path(event: Event) -> str:
    return event.store.machine.path(
        "reminders", event.text("session_id").encode(errors="replace")[-100:].hex() + ".jsonl"
    )
