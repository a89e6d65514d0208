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


def decided_since(event: Event, shown: Shown) -> tuple[list[Claim], list[Claim], str]:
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
