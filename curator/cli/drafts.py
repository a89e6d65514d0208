"""Captured drafts, as text for a terminal."""

from __future__ import annotations

from curator.agents.capture import settling
from curator.agents.capture.drafts import Draft
from curator.cli.common import say
from curator.cli.display import age
from curator.cli.reviewing import say_question
from curator.machine.location import Store
from curator.memory.claim import SHORT_ID
from curator.memory.danger import dangers
from curator.memory.text import counted


def say_draft(store: Store, draft: Draft) -> None:
    say(f"Draft {draft.id[:SHORT_ID]} (only on this machine)", bold=True)
    say(f"You {provenance(draft)}:\n\n  | {draft.words}")
    for danger in dangers(draft.words):
        say(f"\nDANGER: {danger}", fg="red", bold=True)
    say_question(store, draft.id)


def provenance(draft: Draft) -> str:
    times = f" {counted(draft.count, 'time')}, last" if draft.count > 1 else ""
    return f"said it to {draft.agent}{times} {age(draft.last_at)}, in {draft.project}"


def accept_draft(store: Store, actor: str, draft: Draft) -> str:
    submission = settling.accept(store, actor, draft)
    say(f"It is now submission {submission[:SHORT_ID]}." if submission else "Memory has these words already.")
    return submission


def discard_draft(store: Store, actor: str, draft: Draft) -> None:
    settling.discard(store, actor, draft)
    say(f"Draft {draft.id[:SHORT_ID]} is deleted.")
