"""SessionStart: puts each of the model curator's questions to the user, once."""

from __future__ import annotations

from curator.curation.questions import is_first_to_ask, questions
from curator.hooks.event import Reply
from curator.model.agent_lines import memory_block
from curator.model.claim import SHORT_ID
from curator.model.text import counted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from curator.hooks.event import Event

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
        if len(notices) < _MOST_AT_ONCE and is_first_to_ask(event.store, subject) and _waits(event, subject):
            notices.append(_NOTICE.format(id=subject[:SHORT_ID], question=question))
    if not notices:
        return None
    context = memory_block([_CONTEXT.format(counted(len(notices), "question"))])
    return Reply(context=context, notice="\n".join(notices))


def _waits(event: Event, subject: str) -> bool:
    if state := event.cache.value("SELECT state FROM submissions WHERE id = ?", subject):
        return bool(state == "pending")
    from curator.submit.drafts import read_drafts

    draft = read_drafts(event.store).get(subject)
    return draft is not None and draft.count > draft.settled_count
