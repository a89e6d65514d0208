"""What the model curator would ask the user. Each question waits in the inbox, and is put once."""

from __future__ import annotations

import os

from curator.agents.event import Reply
from curator.machine.files import read_state, write_state
from curator.memory.claim import SHORT_ID
from curator.memory.text import counted, one_line
from curator.recall.lines import memory_block

TYPE_CHECKING = False
if TYPE_CHECKING:
    from curator.agents.event import Event
    from curator.machine.location import Store

_FILE = "questions.json"
_ASKED = "asked"
_MOST_AT_ONCE = 3
_NOTICE = "curate has a question about {id}: {question}\nSettle it with `curate review --as owner {id}`."
_CONTEXT = (
    "The model curator has {} for the user, in `curate inbox`. Mention it once; do not answer for them."
)


def handle(event: Event) -> Reply | None:
    """SessionStart. A question comes of unreviewed text, so only the user is shown its words."""
    if event.probe or event.text("source") == "compact":
        return None
    notices: list[str] = []
    for subject, question in questions(event.store).items():
        if len(notices) < _MOST_AT_ONCE and _is_first_to_ask(event.store, subject) and _waits(event, subject):
            notices.append(_NOTICE.format(id=subject[:SHORT_ID], question=question))
    if not notices:
        return None
    context = memory_block([_CONTEXT.format(counted(len(notices), "question"))])
    return Reply(context=context, notice="\n".join(notices))


def questions(store: Store) -> dict[str, str]:
    """By the id of the submission or draft that each is about."""
    return {subject: one_line(str(text)) for subject, text in read_state(store.local(_FILE)).items()}


def keep_questions(store: Store, open_questions: dict[str, str]) -> None:
    """These replace the earlier ones. Only `review --auto` calls it, under its lock."""
    if open_questions:
        write_state(store.local(_FILE), open_questions)
    elif os.path.exists(store.local(_FILE)):
        os.unlink(store.local(_FILE))
    folder = store.local(_ASKED)
    for subject in set(os.listdir(folder) if os.path.isdir(folder) else ()) - open_questions.keys():
        os.unlink(os.path.join(folder, subject))


def _is_first_to_ask(store: Store, subject: str) -> bool:
    """Making a file is atomic, so of two sessions that start together only one asks."""
    try:
        os.makedirs(store.local(_ASKED), exist_ok=True)
        open(store.local(_ASKED, subject), "xb").close()
    except OSError:
        return False
    return True


def _waits(event: Event, subject: str) -> bool:
    if state := event.cache.value("SELECT state FROM submissions WHERE id = ?", subject):
        return bool(state == "pending")
    from curator.agents.capture.drafts import read_drafts

    draft = read_drafts(event.store).get(subject)
    return draft is not None and draft.count > draft.settled_count
