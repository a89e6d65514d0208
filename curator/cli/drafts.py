"""Captured drafts and the model's questions, as text for a terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from curator.cli.common import say
from curator.cli.display import age
from curator.curation.questions import questions
from curator.model.claim import SHORT_ID
from curator.model.danger import dangers
from curator.model.text import counted
from curator.system.location import Store

if TYPE_CHECKING:
    from curator.submit.drafts import Draft


def say_draft(store: Store, draft: Draft) -> None:
    say(f"Draft {draft.id[:SHORT_ID]} (only on this machine)", bold=True)
    say(f"You {provenance(draft)}:\n\n  | {draft.words}")
    for danger in dangers(draft.words):
        say(f"\nDANGER: {danger}", fg="red", bold=True)
    say_question(store, draft.id)


def say_question(store: Store, subject: str) -> None:
    if question := questions(store).get(subject):
        say(f"\nThe model curator asks: {question}", fg="cyan")


def provenance(draft: Draft) -> str:
    times = f" {counted(draft.count, 'time')}, last" if draft.count > 1 else ""
    return f"said it to {draft.agent}{times} {age(draft.last_at)}, in {draft.project}"


def accept_draft(store: Store, actor: str, draft: Draft) -> str:
    from curator.submit.drafts import accept

    submission = accept(store, actor, draft)
    say(f"It is now submission {submission[:SHORT_ID]}." if submission else "Memory has these words already.")
    return submission


def discard_draft(store: Store, actor: str, draft: Draft) -> None:
    from curator.submit.drafts import discard

    discard(store, actor, draft)
    say(f"Draft {draft.id[:SHORT_ID]} is deleted.")
