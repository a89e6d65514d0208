"""The walk through the broken and doubted claims, and the button that checks them all."""

from curator.curation.maintain import maintain
from curator.model.text import counted
from curator.reports.waiting import stale_claims
from curator.submit.inbox import InboxFilter
from curator.web.pages import timeline
from curator.web.visit import Notice, Screen, Visit, warnings


def show(visit: Visit) -> Screen:
    stale = stale_claims(visit.site.store, InboxFilter())
    if not (stale or visit.id):
        return Screen("all_hold.html", {})
    template, values = timeline.show(visit._replace(id=visit.id or stale[0].id))
    return Screen(template, values | {"stale": stale})


def act(visit: Visit) -> str:
    timeline.act(visit)
    return visit.site.url("recheck", id=visit.form.get("following"))


def check_now(visit: Visit) -> str:
    site = visit.site
    done = maintain(site.store, site.who, offline=site.offline)
    changed = ", ".join(f"{len(claims)} {how}" for how, claims in done.changed.items() if claims)
    said = f"Checked {counted(done.checked, 'claim')} on the default branch: {changed or 'none changed'}."
    unseen = [f"{counted(len(ids), 'claim')} could not be checked: {why}" for why, ids in done.unseen.items()]
    site.notices += [Notice("good", said), *warnings(done.outcome.notes + unseen)]
    return site.url("recheck")
