"""Promotes every routine submission in one commit, and leaves those that need a look."""

from collections.abc import Container
from functools import partial

from curator.curation.decide import Outcome, decide
from curator.model.claim import SHORT_ID
from curator.model.plan import Promote, Who
from curator.submit import dropped_files, restated
from curator.submit.inbox import InboxFilter, pending_in
from curator.system.location import Store


def promote_all(
    store: Store,
    who: Who,
    wanted: InboxFilter,
    like: Promote,
    *,
    among: Container[str] | None = None,
    offline: bool = False,
    dry_run: bool = False,
) -> Outcome:
    """Promotes the routine submissions that pass a filter.

    Each is promoted with the options of `like`. What only the remote has is left for the next time.
    """
    problems: list[str] = []
    work = partial(
        _promote_in, who=who, wanted=wanted, like=like, among=among, offline=offline, dry_run=dry_run
    )
    outcome = Outcome.of_all(store.in_each(work, problems))
    outcome.notes += problems
    return outcome


def _promote_in(
    store: Store,
    who: Who,
    wanted: InboxFilter,
    like: Promote,
    among: Container[str] | None,
    offline: bool,
    dry_run: bool,
) -> Outcome:
    with dropped_files.reading(store) as (view, _):
        waiting = pending_in(view, InboxFilter())
        corrections = {
            earlier.id: item.id
            for item in waiting
            for earlier in restated.corrected_by(view, item.submission, item.id)
        }
        chosen = [item.id for item in (pending_in(view, wanted) if any(wanted) else waiting)]
    chosen = [each for each in chosen if among is None or each in among]
    steps = [
        like.model_copy(update={"submission": each, "routine": True})
        for each in chosen
        if each not in corrections
    ]
    outcome = decide(store, who, steps, offline=offline, dry_run=dry_run)
    closed = {change.name for change in outcome.changes}
    for each in chosen:
        if each in corrections and each not in closed:
            outcome.left[each] = f"Its correction {corrections[each][:SHORT_ID]} is to be decided first."
    return outcome
