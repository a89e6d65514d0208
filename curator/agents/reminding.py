"""UserPromptSubmit: the few claims that bear on the prompt, each once until compaction, and corrections."""

from __future__ import annotations

from curator.agents.session import Shown
from curator.recall.relevance import MOST_CLAIMS, relevant_claims

TYPE_CHECKING = False
if TYPE_CHECKING:
    from curator.agents.event import Event, Reply
    from curator.memory.claim import Claim

_HEADING = "Reviewed notes from shared memory that may bear on this prompt."
_CHANGED = "Reviewed notes from shared memory that have changed."
_BUDGET = 8000  # Bytes. It leaves room for the event's other handlers.


def handle(event: Event) -> Reply | None:
    event.learn_checkout()
    relevant = relevant_claims(event.cache, event.text("prompt"), event.audiences)
    shown = Shown(event)
    changed: list[Claim] = []
    retired: list[Claim] = []
    remark = ""
    if shown and shown.up_to_date_with != event.cache.commit:
        from curator.agents.corrections import decided_since

        changed, retired, remark = decided_since(event, shown)
    if not (relevant or changed or remark):
        return None
    from curator.agents.showing import Showing

    showing = Showing(event, shown, _BUDGET - len(remark), _HEADING if relevant else _CHANGED)
    claims = showing.checked([*{claim.id: claim for claim in relevant + changed}.values()])
    for claim in [claim for claim in claims if claim not in shown][:MOST_CLAIMS]:
        showing.add(claim)
    shown.add(retired)
    return showing.reply(remark)
