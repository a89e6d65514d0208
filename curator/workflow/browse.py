"""Lists claims, as they are or as they were."""

from __future__ import annotations

import json
import unicodedata
from typing import TYPE_CHECKING

from curator.evidence.live import recheck
from curator.machine.location import Store
from curator.memory.claim import Claim
from curator.recall.cache import Cache
from curator.store.snapshot import open_cache
from curator.workflow.project_filter import ProjectFilter

if TYPE_CHECKING:
    from curator.memory.history import History


def list_claims(
    store: Store,
    *,
    include_retired: bool = False,
    as_of: str = "",
    state: str = "",
    kind: str = "",
    topic: str = "",
    project: str = "",
    limit: int | None = None,
    offset: int = 0,
) -> list[Claim]:
    """By audience, topic and id. What has expired is UNCONFIRMED, though `maintain` may not have said so yet."""
    state, topic = state.casefold(), unicodedata.normalize("NFC", topic.casefold())
    include_retired |= state in ("superseded", "archived")
    end = None if limit is None else offset + limit
    with open_cache(store) as cache:
        in_project = ProjectFilter(cache, project)
        if as_of:
            claims = [
                claim
                for claim in _claims_as_of(store, cache, as_of)
                if (include_retired or claim.is_current) and in_project(claim.project)
                if kind in ("", claim.kind) and topic in ("", claim.topic)
            ]
        else:
            names = (
                list(filter(in_project, cache.column("SELECT DISTINCT project FROM claims")))
                if project
                else None
            )
            claims = cache.claims(
                f"""{"1" if include_retired else "current"} AND ?1 IN ('', kind) AND ?2 IN ('', topic)
                AND (?3 = 'null' OR project IN (SELECT value FROM json_each(?3)))
                ORDER BY audience, topic, id LIMIT ?4""",
                *(kind, topic, json.dumps(names), -1 if end is None or state else end),
            )
            claims = recheck(claims, None, "", store.host, store.settings["expiry_days"])
    return [claim for claim in claims if state in ("", claim.state.casefold())][offset:end]


def _claims_as_of(store: Store, cache: Cache, typed: str) -> list[Claim]:
    from curator.memory.history import ancestors
    from curator.memory.masking import masked_claim
    from curator.recall.entries import fold_around
    from curator.workflow.points import Point

    point = Point(store, typed)

    def cut(whole: History) -> History:
        had = [entry for entry in whole if point.had(entry.record, entry.at)]
        # A slow clock can date a record before the one that it follows.
        kept = {entry.record for entry in had} | ancestors(whole, had)
        return [entry for entry in whole if entry.record in kept]

    folded = fold_around(cache, cache.column("SELECT id FROM claims"), cache.register("alias"), cut)
    flagged, allowed = set(cache.column("SELECT id FROM claims WHERE masked")), cache.register("allow")
    stored = cache.claims_by_id(folded)
    claims = [
        claim if claim.id not in flagged and claim == stored[claim.id] else masked_claim(claim, allowed)
        for claim in folded.values()
    ]
    return sorted(claims, key=lambda claim: (claim.audience, claim.topic, claim.id))
