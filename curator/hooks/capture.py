"""UserPromptSubmit: hands a prompt that may state a lasting preference to a process of its own.

Judging and masking it would take longer than all the rest of the hook, so the agent does not wait for that.
"""

from __future__ import annotations

import fcntl

from curator.hooks.event import Event
from curator.submit.capture.cues import has_cue
from curator.system.location import DRAFTS_LOCK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from curator.hooks.event import Event


def handle(event: Event) -> None:
    # The same event fires for a subagent's task and for a scheduled wake-up, which no person typed.
    is_typed = not event.text("agent_id") and event.text("source") in ("", "user", "sdk")
    if is_typed and not event.probe and has_cue(event.text("prompt")):
        from curator.hooks.handover import hand_over

        hand_over(event, "capture", DRAFTS_LOCK)


def work(event: Event, lock: int) -> None:
    from curator.submit.capture.statements import lasting_statements

    if statements := lasting_statements(event.text("prompt")):
        from curator.submit.drafts import keep

        fcntl.flock(lock, fcntl.LOCK_EX)
        keep(
            event.store,
            statements,
            project=event.checkout.name,
            cwd=event.cwd,
            agent=event.agent,
            session=event.session,
        )
