"""Promotes, with nobody watching, the new project facts whose evidence holds on the default branch."""

from curator.cache.open import open_cache
from curator.cache.records import history
from curator.cache.submissions import submissions_in
from curator.curation.promote_all import promote_all
from curator.evidence.checker import Checker
from curator.evidence.kinds import HOLDS
from curator.model.layout import wording_id
from curator.model.plan import Promote, Who
from curator.model.roles import may
from curator.submit.inbox import InboxFilter
from curator.submit.submission import StoreView, claims_of, load
from curator.system.location import Store


def promote_routine_facts(store: Store, who: Who) -> None:
    """Takes only what was submitted on this machine, so that no two machines decide on the same."""
    with open_cache(store) as cache:
        if store.is_team and not may(cache.roles.get(who.actor), "curator"):
            return  # A team agrees to this by giving the role.
        checker, here = Checker(store, cache.aliases, default_branch=True), (store.host, store.machine.person)
        rows = [row for row in submissions_in(cache, "pending") if (row.host, row.person) == here]
        untouched = [row for row in rows if not (row.origin or history(cache, "submission", row.id))]
        chosen = {
            item.id
            for item in load(StoreView(store, cache), untouched)
            if not cache.claims_worded(wording_id(each.text) for each in item.proposed)
            and all((each.kind, each.scope) == ("fact", "project") for each in item.proposed)
            and all(checker.check(each).result == HOLDS for each in claims_of(item, cache.aliases))
        }
    if chosen:
        like = Promote(submission="", reason="routine, and promoted in the background")
        promote_all(store, who, InboxFilter(), like, among=chosen, offline=True)  # The sync jobs push it.
