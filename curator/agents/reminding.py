"""UserPromptSubmit: the few claims that bear on the prompt, each once until compaction."""

from __future__ import annotations

from curator.recall.relevance import relevant_claims

TYPE_CHECKING = False
if TYPE_CHECKING:
    from curator.agents.event import Event, Reply

_HEADING = "Reviewed notes from shared memory that may bear on this prompt."
_BUDGET = 8000  # Bytes. It leaves room for the event's other handlers.


def handle(event: Event) -> Reply | None:
    event.learn_checkout()
    claims = relevant_claims(event.cache, event.text("prompt"), event.audiences)
    if not claims:
        return None
    from curator.agents.showing import Showing

    showing = Showing(event, _BUDGET, _HEADING)
    for claim in showing.checked(claims):
        showing.add(claim)
    return showing.reply()
