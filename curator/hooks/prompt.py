"""UserPromptSubmit: shows the few claims that bear on the prompt, and drafts its preferences."""

from __future__ import annotations

import json

from curator.hooks.context import Showing, Shown
from curator.model.claim import ACTIVE, UNCONFIRMED
from curator.search.relevance import MOST_CLAIMS, relevant_claims
from curator.system.location import DRAFTS_LOCK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from curator.agents.adapter import Reply
    from curator.hooks.event import Event
    from curator.model.claim import Claim

_RETIRED = "Stop relying on these notes, which were withdrawn after you saw them: {}."
_MOST_AT_ONCE = 40
# One shown as UNCONFIRMED but recorded as active has failed in this checkout, which is no news.
_DECIDED_SINCE = f"""number IN (
    SELECT number FROM json_each(?) AS seen CROSS JOIN claims
    WHERE claims.id >= seen.key AND claims.id < seen.key || 'g' AND state != seen.value
    AND (seen.value, state) != ('{UNCONFIRMED}', '{ACTIVE}')
) ORDER BY current, id LIMIT {_MOST_AT_ONCE}"""


def _decided_since(event: Event, shown: Shown) -> tuple[list[Claim], list[Claim], str]:
    """The claims to show anew, the retired ones, and a line that names those without their text."""
    cache = event.cache
    changed, retired, names = [], [], []
    for claim in cache.claims(_DECIDED_SINCE, json.dumps(shown.states)):
        heir = cache.replacement(claim)  # A current claim is its own.
        if heir and heir.tier < 3 and heir.audience in event.audiences:
            changed.append(heir)
        if not claim.is_current:
            retired.append(claim)
            names.append(f"[{claim.short_id}]" + (f" (replaced by [{heir.short_id}])" if heir else ""))
    if not (changed or retired):
        shown.note_up_to_date(cache.commit)
    return changed, retired, _RETIRED.format(", ".join(names)) if names else ""


_HEADING = "Reviewed notes from shared memory that may bear on this prompt."
_CHANGED = "Reviewed notes from shared memory that have changed."
_BUDGET = 8000  # Bytes. It leaves room for the event's other handlers.


def show_relevant(event: Event) -> Reply | None:
    """Shows each claim once until compaction, and corrects those that have changed since."""
    event.learn_checkout()
    relevant = relevant_claims(event.cache, event.sent.prompt, event.audiences)
    shown = Shown(event)
    changed: list[Claim] = []
    retired: list[Claim] = []
    remark = ""
    if shown and shown.up_to_date_with != event.cache.commit:
        changed, retired, remark = _decided_since(event, shown)
    if not (relevant or changed or remark):
        return None
    showing = Showing(event, shown, _BUDGET - len(remark), _HEADING if relevant else _CHANGED)
    claims = showing.checked([*{claim.id: claim for claim in relevant + changed}.values()])
    for claim in [claim for claim in claims if claim not in shown][:MOST_CLAIMS]:
        showing.add(claim)
    shown.add(retired)
    return showing.reply(remark)


def capture(event: Event) -> None:
    """Hands over a prompt that may state a lasting preference. Judging it takes longer than all the hook."""
    from curator.submit.capture.cues import has_cue

    if event.sent.is_typed and not event.probe and has_cue(event.sent.prompt):
        from curator.hooks.handover import hand_over

        hand_over(event, "prompt", DRAFTS_LOCK)


def work(event: Event) -> None:
    """Keeps the drafts, in the process that `capture` hands the event to."""
    from curator.submit.capture.statements import lasting_statements

    if statements := lasting_statements(event.sent.prompt):
        from curator.submit.drafts import keep

        project = event.checkout.name
        keep(
            event.store, statements, project=project, cwd=event.cwd, agent=event.agent, session=event.session
        )
