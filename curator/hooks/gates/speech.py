"""Stop and SubagentStop: checks what the agent said in this turn."""

from __future__ import annotations

from curator.cache.rule_index import SPEECH
from curator.hooks.event import Reply
from curator.hooks.gates.matching import Gate, refuses
from curator.hooks.gates.transcript import said_this_turn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from curator.hooks.event import Event


def handle(event: Event) -> Reply | None:
    if event.settings["mode"] == "off" or _is_summarising(event) or not (gate := Gate(event, SPEECH)):
        return None
    said = _messages(event)
    turn = "\n\n".join(said)
    # The agent was sent back once already, by us or another hook. What it said before has been checked.
    sent_back = bool(event.payload.get("stop_hook_active"))
    text = "".join(said[-1:]) if sent_back else turn
    hits = gate.hits(text, lambda rule: rule.check_speech(text, turn))
    if not hits:
        return None
    from curator.hooks.gates import hit_log, messages, reminder

    hit_log.record(event, hits, may_refuse=not sent_back)
    if not sent_back and any(refuses(event, hit) for hit in hits):
        return Reply(block=messages.about(event, "reply refused", hits))
    reminder.keep(event, hits)
    return None


def _is_summarising(event: Event) -> bool:
    """Claude Code's compaction helper restates the whole conversation, and cannot be asked to do better."""
    return event.agent == "claude" and event.name == "SubagentStop" and event.payload.get("agent_type") == ""


def _messages(event: Event) -> list[str]:
    in_subagent = event.name == "SubagentStop"
    said = said_this_turn(
        event.text("agent_transcript_path" if in_subagent else "transcript_path"), in_subagent
    )
    # The transcript may lag behind the event.
    last = event.text("last_assistant_message")
    if last:
        # One message may be several entries there.
        while said and said[-1].strip() in last:
            said.pop()
        said.append(last)
    return said
