"""The inbox beside the review of one submission or draft.

Looking takes no lease, so that a forgotten tab never holds up an agent. A decision is refused instead if the
topics have changed since its form was shown.
"""

from typing import Any

from starlette.datastructures import QueryParams

from curator.cache.lookup import NotFound
from curator.cache.submissions import submissions_in
from curator.curation.decide import Outcome, decide
from curator.curation.promote_all import promote_all
from curator.curation.review import Review, examine, store_of_submission
from curator.errors import CurateError, Refused
from curator.model.claim import Claim
from curator.model.plan import Promote, Reject, checked
from curator.model.roles import may
from curator.model.text import shortened
from curator.reader import Reader
from curator.reports.waiting import read_inbox
from curator.submit import dropped_files
from curator.submit.drafts import ORIGIN, accept, discard, named_draft
from curator.submit.inbox import InboxFilter, summary_of
from curator.submit.submission import StoredSubmission, load_one
from curator.web.rendering import offered
from curator.web.review_form import promotion_of, promotion_options, unknown_form
from curator.web.visit import Notice, Screen, Site, Visit, notice_of_failure, notices_of, warnings

PAGE_SIZE = 40
_MOST_BODY = 20_000


def show(visit: Visit) -> Screen:
    site, wanted = visit.site, _filter(visit)
    inbox = read_inbox(site.store, wanted)
    drafts = inbox.drafts if may(site.role, "curator") else []
    ids = [item.id for item in inbox.submissions]
    queue = ids + [each.draft.id for each in drafts]
    chosen = visit.query.get("id") or next(iter(queue), "")
    draft = next((each for each in drafts if each.draft.id == chosen), None)
    review = _review(site, chosen) if chosen and not draft else None
    chosen = review.item.id if review else chosen
    at = queue.index(chosen) if chosen in queue else -1
    start = max(at, 0) // PAGE_SIZE * PAGE_SIZE
    with Reader(site.store) as reader:
        rows = [row for cache in reader.caches for row in submissions_in(cache, "pending")]
    rows += [item.row for item in inbox.submissions]
    values = {
        "filters": wanted._asdict(),
        "sources": offered([row.origin or row.actor for row in rows] + [ORIGIN] * bool(drafts)),
        "projects": offered([row.project for row in rows] + [each.draft.project for each in drafts]),
        "ids": ids,
        "queue": queue,
        "chosen": chosen,
        "start": start,
        "page_size": PAGE_SIZE,
        "rows": inbox.summaries(start, start + PAGE_SIZE),
        "draft_rows": [each for each in drafts if each.draft.id in queue[start : start + PAGE_SIZE]],
        "faulty": inbox.faulty,
        "review": review,
        "shown_draft": draft,
        "following": next(iter(queue[at + 1 :] or queue[at - 1 : at]), ""),
    }
    return Screen("inbox.html", values | (_review_values(site, review, visit.form) if review else {}))


def act(visit: Visit) -> str:
    site, form = visit.site, visit.form
    ids = form.get("ids", "").split()
    if not ids:
        raise Refused("No submission is selected.", "Tick one or more in the list.")
    following = form.get("following")
    match form.get("action"):
        case "promote":
            item = _load(site, ids[0])
            site.decide([promotion_of(item, form)], {item.id: site.seen_by(form)})
        case "reject":
            if not (reason := form.get("reason", "").strip()):
                raise Refused("A rejection needs a reason.", "It is kept with the record.")
            shown = {ids[0]: site.seen_by(form)} if "seen" in form else None
            site.decide([checked(Reject, submission=each, reason=reason) for each in ids], shown)
        case "promote-many":
            like = checked(Promote, submission="", **promotion_options(form))
            outcome = promote_all(
                site.store, site.who, InboxFilter(), like, among=set(ids), offline=site.offline
            )
            site.notices += notices_of(outcome)
        case "accept-draft":
            submission = accept(site.store, site.who.actor, named_draft(site.store, site.who.actor, ids[0]))
            said = "The draft is now this submission." if submission else "Memory has these words already."
            site.notices.append(Notice("good", said))
            following = submission or following
        case "discard-draft":
            discard(site.store, site.who.actor, named_draft(site.store, site.who.actor, ids[0]))
            site.notices.append(Notice("good", "The draft is deleted."))
        case _:
            raise unknown_form()
    return site.url("inbox", **_filter(visit)._asdict(), id=following)


def preview(visit: Visit) -> Screen:
    """The change that the review's form would make as it is now filled in."""
    item = _load(visit.site, visit.form.get("ids", ""))
    return Screen("change.html", _rehearsed(visit.site, item, visit.form))


def _filter(visit: Visit) -> InboxFilter:
    return InboxFilter(*(visit.query.get(name, "") for name in InboxFilter._fields))


def _load(site: Site, typed: str) -> StoredSubmission:
    with dropped_files.reading(store_of_submission(site.store, typed)) as (view, _):
        return load_one(view, typed)


def _review(site: Site, typed: str) -> Review | None:
    try:
        return examine(site.store, site.who, typed)
    except NotFound as missing:
        site.notices.append(notice_of_failure(missing))
        return None


def _review_values(site: Site, review: Review, form: QueryParams) -> dict[str, Any]:
    is_edited = form.get("action") == "promote" and form.get("ids") == review.item.id
    seen = site.note_seen(review.seen)
    return {
        "about": summary_of(review.item),
        "body": shortened(review.body.strip(), _MOST_BODY),
        "seen": seen,
        "outdated": form.get("ids") == review.item.id and form.get("seen", seen) != seen,
        "edits": form if is_edited else None,
        "key_holders": _key_holders(site, review.obstacle),
        **(_rehearsed(site, review.item, form) if is_edited else _change(review.promotion, review.obstacle)),
    }


def _key_holders(site: Site, obstacle: CurateError | None) -> list[Claim]:
    ids = obstacle.details.get("claims") if obstacle else None
    if not isinstance(ids, list):
        return []
    with Reader(site.store) as reader:
        return list(reader.claims(ids).values())


def _rehearsed(site: Site, item: StoredSubmission, form: QueryParams) -> dict[str, Any]:
    try:
        return _change(decide(site.store, site.who, [promotion_of(item, form)], dry_run=True), None)
    except CurateError as obstacle:
        return _change(None, obstacle)


def _change(promotion: Outcome | None, obstacle: CurateError | None) -> dict[str, Any]:
    if obstacle and "claims" in obstacle.details:
        obstacle.hint = "Tick “Replace it”, or edit the claim and give it another key."
    return {
        "diff": promotion.diff if promotion else [],
        "change_notices": [notice_of_failure(obstacle)]
        if obstacle
        else warnings(promotion.notes if promotion else []),
    }
