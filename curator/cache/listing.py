"""Lists claims, as they are or as they were. SQL narrows them down, and only a page's worth is read."""

from __future__ import annotations

import json
import unicodedata
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from curator.cache.lookup import ProjectFilter
from curator.cache.open import open_cache
from curator.cache.queries import Cache
from curator.evidence.live import recheck
from curator.model.claim import Claim
from curator.system.location import Store
from curator.system.projects import identify

if TYPE_CHECKING:
    from curator.cache.as_of import Point
    from curator.model.history import History

_WANTED = """:kind IN ('', kind) AND :topic IN ('', topic)
    AND (:projects = 'null' OR project IN (SELECT value FROM json_each(:projects)))"""
# A fact that no check vouches for can lapse: one verified by a curator's word, or whose evidence is masked.
_MAY_EXPIRE = """(masked OR instr(data, '"valid_until"') OR instr(data, '"verified_how"'))"""
_MAY_FAIL_HERE = "kind = 'fact' AND project IN (:project_here, :folder_here)"
_IN_STATE = f""":state IN ('', lower(state))
    OR :state = 'unconfirmed' AND current AND ({_MAY_EXPIRE} OR {_MAY_FAIL_HERE})"""
_ITS_ENTRIES = "FROM entries WHERE subject = 'claim:' || id"
# Its kind, topic or project may once have been another.
_REWRITTEN = f"""(SELECT count(*) > 1 {_ITS_ENTRIES})
    AND (SELECT count(json_extract(entries.data, '$.change.claim')) > 1 {_ITS_ENTRIES})"""
_MAY_HAVE_BEEN_CONTESTED = """(EXISTS (SELECT 1 FROM links WHERE one = 'claim:' || id)
    OR (SELECT count(*) > 1 FROM entries WHERE subject = 'submission:' || submission))"""
_ONCE_IN_STATE = f"""(:state IN ('', lower(state))
    OR (SELECT count(*) > 1 {_ITS_ENTRIES}) AND EXISTS (SELECT 1 {_ITS_ENTRIES} AND outcome = :state)
    OR contested
    OR :state = 'unconfirmed' AND {_MAY_HAVE_BEEN_CONTESTED})"""


def list_claims(
    store: Store,
    *,
    cwd: str,
    include_retired: bool = False,
    as_of: str = "",
    state: str = "",
    kind: str = "",
    topic: str = "",
    project: str = "",
    among: list[str] | None = None,
    after: str = "",
    limit: int | None = None,
    offset: int = 0,
) -> list[Claim]:
    """By audience, topic and id. What has expired, or fails in the checkout around `cwd`, is UNCONFIRMED.

    `among` confines the list to those ids. `after` is the last id of the page before, which unlike `offset`
    costs nothing.
    """
    state, topic = state.casefold(), unicodedata.normalize("NFC", topic.casefold())
    include_retired |= state in ("superseded", "archived")
    end = None if limit is None else offset + limit
    with open_cache(store) as cache:
        in_project = ProjectFilter(cache, project)
        names = (
            list(filter(in_project, cache.column("SELECT DISTINCT project FROM claims"))) if project else None
        )
        candidates = _Candidates(
            cache, among, after, end, kind=kind, topic=topic, state=state, projects=names
        )
        claims = _as_of(store, candidates, as_of) if as_of else _now(store, candidates, include_retired, cwd)
        wanted = (
            claim
            for claim in claims
            if (include_retired or claim.is_current) and state in ("", claim.state.casefold())
            if kind in ("", claim.kind) and topic in ("", claim.topic) and in_project(claim.project)
        )
        return list(islice(wanted, offset, end))


class _Candidates:
    """The ids of the claims that may be wanted, in order."""

    def __init__(self, cache: Cache, among: list[str] | None, after: str, batch: int | None, **values: Any):
        self.cache = cache
        self._batch = batch or 10_000
        self._values = values | {"projects": json.dumps(values["projects"])}
        self._values |= {"among": json.dumps(among), "after": after}
        self._confined = [] if among is None else ["id IN (SELECT value FROM json_each(:among))"]
        if after:
            self._confined.append(
                "(audience, topic, id) > (SELECT audience, topic, id FROM claims WHERE id = :after)"
            )

    def batches(self, *conditions: str, **values: str) -> Iterator[list[str]]:
        where = " AND ".join(f"({each})" for each in [*self._confined, *conditions])
        query = f"SELECT id FROM claims WHERE {where} ORDER BY audience, topic, id"
        rows = self.cache.db.execute(query, self._values | values)
        while batch := rows.fetchmany(self._batch):
            yield [claim_id for (claim_id,) in batch]


def _now(store: Store, candidates: _Candidates, include_retired: bool, cwd: str) -> Iterator[Claim]:
    host, days, checkout = store.host, store.settings["expiry_days"], identify(cwd)
    project = candidates.cache.project_name(checkout.name)
    conditions = ("1" if include_retired else "current", _WANTED, _IN_STATE)
    for ids in candidates.batches(*conditions, project_here=project, folder_here=checkout.folder):
        stored = candidates.cache.claims_by_id(ids)
        yield from recheck([stored[each] for each in ids], checkout, project, host, days, store=store)


def _as_of(store: Store, candidates: _Candidates, typed: str) -> Iterator[Claim]:
    from curator.cache.as_of import Point

    point = Point(store, typed)
    existed, fitting = ":time = '' OR created_at <= :time", f"{_WANTED} AND {_ONCE_IN_STATE} OR {_REWRITTEN}"
    for ids in candidates.batches(existed, fitting, time=point.time):
        yield from _folded_at(candidates.cache, ids, point)


def _folded_at(cache: Cache, ids: list[str], point: Point) -> list[Claim]:
    from curator.cache.histories import fold_around
    from curator.model.history import ancestors
    from curator.model.masking import masked_claim

    def cut(whole: History) -> History:
        had = [entry for entry in whole if point.had(entry.record, entry.at)]
        # A slow clock can date a record before the one that it follows.
        kept = {entry.record for entry in had} | ancestors(whole, had)
        return [entry for entry in whole if entry.record in kept]

    folded = fold_around(cache, ids, cache.register("alias"), cut)
    stored, allowed = cache.claims_by_id(ids), cache.register("allow")
    return [
        claim if claim == stored[claim.id] else masked_claim(claim, allowed)
        for claim in (folded[each] for each in ids if each in folded)
    ]
