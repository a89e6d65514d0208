"""The timeline of a claim or a submission, and the decisions that can be made on it."""

from typing import Any

from curator.cache.lookup import NotFound
from curator.errors import Conflict
from curator.model.plan import step_of
from curator.model.text import one_line
from curator.reports.log import LogEntry
from curator.reports.show import ShownClaim, ShownRecord, ShownSubmission
from curator.reports.show import show as look_up
from curator.web.review_form import unknown_form
from curator.web.visit import Screen, Site, Visit

_MOST_FOREBEARS = 10


def show(visit: Visit) -> Screen:
    shown = _subject(visit)
    if isinstance(shown, ShownSubmission):
        return Screen("submission.html", {"shown": shown})
    return Screen("claim.html", {"shown": shown, "events": _newest_first(_lineage(visit.site, shown))})


def act(visit: Visit) -> str:
    site, form, shown = visit.site, visit.form, _subject(visit)
    action = form.get("action")
    if action not in ("confirm", "demote", "archive", "restore", "supersede"):
        raise unknown_form()
    fields: dict[str, Any] = {name: form[name] for name in ("reason", "verified") if name in form}
    if action == "supersede":
        fields["claim"] = one_line(form.get("text", ""))
    if isinstance(shown, ShownSubmission):
        site.decide([step_of(action, claims=[shown.id], **fields)])
        return site.url("inbox", id=shown.id)
    if form.get("record") != shown.claim.record:
        raise Conflict("This claim has changed since it was shown.", "Read its timeline, then decide again.")
    outcome = site.decide([step_of(action, claims=[shown.claim.id], **fields)])
    return site.url(f"claims/{outcome.claims[0].id}")  # After superseding, that is the new claim.


def _subject(visit: Visit) -> ShownClaim | ShownSubmission:
    shown = look_up(visit.site.store, visit.id)
    if isinstance(shown, ShownRecord):
        raise NotFound("That is a record's id.", f"`curate show {shown.id}` prints it.")
    return shown


def _lineage(site: Site, shown: ShownClaim) -> list[ShownClaim]:
    """The claim, what it replaced, and what those replaced."""
    found, waiting = {shown.claim.id: shown}, list(shown.replaced)
    while waiting and len(found) <= _MOST_FOREBEARS:
        old_id = waiting.pop(0).id
        if old_id not in found and isinstance(old := look_up(site.store, old_id), ShownClaim):
            found[old_id] = old
            waiting += old.replaced
    return list(found.values())


def _newest_first(claims: list[ShownClaim]) -> list[LogEntry]:
    """Merges their histories. A record that touches several of the claims is one entry."""
    entries: dict[str, LogEntry] = {}
    for shown in claims:
        for entry in reversed(shown.history):
            changes = entries.setdefault(entry.id, entry).changes
            changes += [each for each in entry.changes if each not in changes]
    return list(entries.values())
