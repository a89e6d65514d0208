"""What curators have decided about the claims in an agent's context, since it was shown them."""

from __future__ import annotations

import json

from curator.memory.claim import ACTIVE, UNCONFIRMED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from curator.agents.event import Event
    from curator.agents.session import Shown
    from curator.memory.claim import Claim

_RETIRED = "Stop relying on these notes, which were withdrawn after you saw them: {}."
_MOST_AT_ONCE = 40
# One shown as UNCONFIRMED but recorded as active has failed in this checkout, which is no news.
_DECIDED_SINCE = f"""number IN (
    SELECT number FROM json_each(?) AS seen CROSS JOIN claims
    WHERE claims.id >= seen.key AND claims.id < seen.key || 'g' AND state != seen.value
    AND (seen.value, state) != ('{UNCONFIRMED}', '{ACTIVE}')
) ORDER BY current, id LIMIT {_MOST_AT_ONCE}"""


def decided_since(event: Event, shown: Shown) -> tuple[list[Claim], list[Claim]]:
    """The claims to show anew, replacements among them, and those that were retired."""
    cache = event.cache
    decided = cache.claims(_DECIDED_SINCE, json.dumps(shown.states))
    heirs = filter(None, map(cache.replacement, decided))
    changed = [claim for claim in heirs if claim.tier < 3 and claim.audience in event.audiences]
    retired = [claim for claim in decided if not claim.is_current]
    if not (changed or retired):
        shown.note_up_to_date(cache.commit)
    return changed, retired


def withdrawal(event: Event, retired: list[Claim]) -> str:
    """One line that names them, without their text."""
    names = []
    for claim in retired:
        heir = event.cache.replacement(claim)
        names.append(f"[{claim.short_id}]" + (f" (replaced by [{heir.short_id}])" if heir else ""))
    return _RETIRED.format(", ".join(names)) if names else ""
