"""UserPromptSubmit: hands a prompt that may state a lasting preference to a process of its own.

Judging and masking it would take longer than all the rest of the hook, so the agent does not wait for that.
"""

from __future__ import annotations

from curator.agents.capture.cues import has_cue

TYPE_CHECKING = False
if TYPE_CHECKING:
    from curator.agents.event import Event

FILE, LOCK = "drafts.json", "drafts"


def handle(event: Event) -> None:
    # The same event fires for a subagent's task and for a scheduled wake-up, which no person typed.
    is_typed = not event.text("agent_id") and event.text("source") in ("", "user", "sdk")
    if is_typed and not event.probe and has_cue(event.text("prompt")):
        from curator.agents.handover import hand_over

        hand_over(event, "capture.keeper", LOCK)
