"""The whole story of a claim, a submission or a record."""

from __future__ import annotations

from typing import Any

from curator.cache.histories import entries, history
from curator.cache.lookup import NotFound, filed, find
from curator.cache.open import open_cache
from curator.cache.queries import Cache
from curator.evidence.live import recheck
from curator.model.claim import Claim
from curator.model.history import in_order
from curator.reports import log
from curator.reports.status import conflicts
from curator.submit import dropped_files
from curator.submit.submission import StoreView, load
from curator.system.location import Store
from curator.system.projects import identify
from validator.secrets import mask
from validator.submission.input_text import decode


def show(store: Store, typed: str, *, cwd: str = ".") -> dict[str, Any]:
    """As JSON, with `type` saying which of the three it is, and its `history`, oldest first."""
    try:
        with open_cache(store) as cache:
            return _show(StoreView(store, cache), typed, cwd)
    except NotFound:
        with dropped_files.reading(store) as (view, _):
            return _show(view, typed, cwd)


def _show(view: StoreView, typed: str, cwd: str) -> dict[str, Any]:
    kind, found = find(view.cache, typed, "claim", "submission", "record")
    if kind == "claim":
        return {"type": kind, **_claim(view, view.cache.claims("id = ?", found)[0], cwd)}
    if kind == "submission":
        return {"type": kind, **_submission(view, found)}
    group = entries(view.cache, "record = ? ORDER BY rowid", found)
    return {
        "type": kind,
        "id": found,
        "history": [log.of_entries(view.cache, group).as_json()] if group else [],
    }


def _claim(view: StoreView, claim: Claim, cwd: str) -> dict[str, Any]:
    store, cache = view.store, view.cache
    checkout, days = identify(cwd), store.settings["expiry_days"]
    anywhere = recheck([claim], None, "", store.host, days)[0]
    here = recheck([anywhere], checkout, cache.project_name(checkout.name), store.host, days, store=store)[0]
    linked = cache.claims(
        "id IN (SELECT substr(other, 7) FROM links WHERE one = ?) ORDER BY created_at", f"claim:{claim.id}"
    )
    arrival = [log.of_submission(view, row).as_json() for row in filed(cache, "id = ?", claim.submission)]
    return {
        **anywhere.as_json(),
        "doubt_here": here.reason if here != anywhere else "",
        "replaced": [each.as_json() for each in linked if _was_replaced_by(cache, each, claim)],
        "replacements": [each.as_json() for each in linked if _was_replaced_by(cache, claim, each)],
        "conflicts": [each for each in conflicts(cache) if each["name"] in claim.disputes]
        if claim.disputes
        else [],
        "history": arrival + _decisions(cache, "claim", claim.id),
    }


def _submission(view: StoreView, submission_id: str) -> dict[str, Any]:
    cache, row = view.cache, filed(view.cache, "id = ?", submission_id)[0]
    told = {"id": row.id, "state": row.state, "content": ""}
    if row.state != "redacted":
        item = load(view, [row])[0]
        told = {**item.as_json(), "content": mask(decode(item.data), cache.register("allow"))}
    return {
        **told,
        "claims": [claim.as_json() for claim in cache.claims("submission = ? ORDER BY id", row.id)],
        "history": [log.of_submission(view, row).as_json(), *_decisions(cache, "submission", row.id)],
    }


def _decisions(cache: Cache, kind: str, name: str) -> list[dict[str, Any]]:
    return [log.of_entries(cache, [entry]).as_json() for entry in in_order(history(cache, kind, name))]


def _was_replaced_by(cache: Cache, old: Claim, new: Claim) -> bool:
    return any(entry.change.by == new.id for entry in history(cache, "claim", old.id))
