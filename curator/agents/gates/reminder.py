"""A Stop hook can reach the agent only by sending it back. Other hits wait here for the next prompt."""

from __future__ import annotations

import os

from curator.agents.event import Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from curator.agents.event import Event
    from curator.agents.gates.scope import Hit


def handle(event: Event) -> Reply | None:
    # Codex also fires this event for a subagent's task.
    if event.probe or event.text("agent_id") or not os.path.exists(path := _path(event)):
        return None
    from curator.agents.gates import log, messages
    from curator.agents.gates.scope import Hit, still_stands
    from curator.memory.rules import Rule
    from curator.recall.rules import SPEECH

    kept = {str(entry.get("rule")): entry for entry in log.read(path)}
    claims = event.cache.claims_by_id(kept)
    os.unlink(path)
    hits = [
        Hit(claim, Rule(claim.rule), SPEECH, str(kept[claim.id].get("matched")))
        for claim in claims.values()
        if claim.rule and still_stands(event, claim)
    ]
    if not hits or event.settings["mode"] == "off":
        return None
    delegated = all(kept[hit.claim.id].get("subagent") for hit in hits)
    return Reply(context=messages.about(event, "subagent noted" if delegated else "reply noted", hits))


def keep(event: Event, hits: list[Hit]) -> None:
    """A subagent gets no further prompt, so its parent is told."""
    from curator.agents.gates import log

    if event.text("session_id") and not event.probe:
        subagent = event.name == "SubagentStop"
        log.append(
            _path(event), [{"rule": h.claim.id, "matched": h.matched, "subagent": subagent} for h in hits]
        )


def _path(event: Event) -> str:
    return event.store.local(
        "reminders", event.text("session_id").encode(errors="replace")[-100:].hex() + ".jsonl"
    )
