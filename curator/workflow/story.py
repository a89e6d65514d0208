"""The whole story of a claim, a submission or a record."""

from __future__ import annotations

from typing import Any

from curator.evidence.live import recheck
from curator.machine.location import Store
from curator.machine.projects import identify
from curator.memory.claim import Claim
from curator.memory.history import in_order
from curator.recall.cache import Cache
from curator.recall.entries import entries, history
from curator.store.snapshot import open_cache
from curator.workflow import intake, log
from curator.workflow.items import View, load
from curator.workflow.lookup import NotFound, filed, find
from curator.workflow.status import conflicts
from validator.secrets import mask
from validator.text import decode


def show(store: Store, typed: str, *, cwd: str = ".") -> dict[str, Any]:
    """As JSON, with `type` saying which of the three it is, and its `history`, oldest first."""
    try:
        with open_cache(store) as cache:
            return _show(View(store, cache), typed, cwd)
    except NotFound:
        with intake.reading(store) as (view, _):
            return _show(view, typed, cwd)


def _show(view: View, typed: str, cwd: str) -> dict[str, Any]:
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


def _claim(view: View, claim: Claim, cwd: str) -> dict[str, Any]:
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


def _submission(view: View, submission_id: str) -> dict[str, Any]:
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
