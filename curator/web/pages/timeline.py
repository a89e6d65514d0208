"""The timeline of a claim or a submission, and the decisions that can be made on it."""

from __future__ import annotations

from typing import Any

from curator.cache.lookup import NotFound
from curator.errors import Conflict
from curator.model.plan import step_of
from curator.model.text import one_line
from curator.reports.show import show as story_of
from curator.web.review_form import unknown_form
from curator.web.visit import Screen, Site, Visit

_MOST_FOREBEARS = 10


def show(visit: Visit) -> Screen:
    told = _told(visit)
    if told["type"] == "submission":
        return Screen("submission.html", {"told": told})
    return Screen("claim.html", {"claim": told, "events": _newest_first(_lineage(visit.site, told))})


def act(visit: Visit) -> str:
    site, form, told = visit.site, visit.form, _told(visit)
    action = form.get("action")
    if action not in ("confirm", "demote", "archive", "restore", "supersede"):
        raise unknown_form()
    if form.get("record", "") != told.get("record", ""):
        raise Conflict("This claim has changed since it was shown.", "Read its timeline, then decide again.")
    fields: dict[str, Any] = {name: form[name] for name in ("reason", "verified") if name in form}
    if action == "supersede":
        fields["claim"] = one_line(form.get("text", ""))
    outcome = site.decide([step_of(action, claims=[told["id"]], **fields)])
    if told["type"] == "submission":
        return site.url("inbox", id=told["id"])
    return site.url(f"claims/{outcome.claims[0].id}")  # After superseding, that is the new claim.


def _told(visit: Visit) -> dict[str, Any]:
    told = story_of(visit.site.store, visit.id)
    if told["type"] == "record":
        raise NotFound("That is a record's id.", f"`curate show {told['id']}` prints it.")
    return told


def _lineage(site: Site, claim: dict[str, Any]) -> list[dict[str, Any]]:
    """The claim, what it replaced, and what those replaced."""
    found, waiting = {claim["id"]: claim}, list(claim["replaced"])
    while waiting and len(found) <= _MOST_FOREBEARS:
        if (old := waiting.pop(0)["id"]) not in found:
            found[old] = story_of(site.store, old)
            waiting += found[old]["replaced"]
    return list(found.values())


def _newest_first(claims: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A record that touches several of the claims is one event."""
    events: dict[str, dict[str, Any]] = {}
    for claim in claims:
        for event in reversed(claim["history"]):
            changes = events.setdefault(event["id"], event)["changes"]
            changes += [each for each in event["changes"] if each not in changes]
    return list(events.values())
