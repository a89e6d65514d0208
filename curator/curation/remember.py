"""The owner's word: a submission and its promotion in one step."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from curator.curation.decide import Outcome, decide
from curator.curation.steps.decision import Decision
from curator.curation.steps.submissions import promote
from curator.errors import CurateError
from curator.model.claim import SHORT_ID
from curator.model.plan import Remember, Who, checked
from curator.model.roles import OWNER
from curator.store.exchange import Sharing
from curator.store.transaction import rehearsal
from curator.submit.incoming import Addressed, Router, incoming_claims
from curator.submit.submit import Receipt, submit
from curator.system.location import Store
from validator import parse, stamp


def remember(
    store: Store,
    submitter: Who,
    claims: Sequence[dict[str, Any]],
    *,
    cwd: str,
    private: bool = False,
    verified: str = "",
    offline: bool = False,
) -> tuple[Receipt, Outcome]:
    """Submits claims, and promotes them as the owner. The receipt tells of a submission that was refused."""
    notes: list[str] = []
    incoming = incoming_claims(as_said_in(cwd, claims))
    actor, session = submitter
    for team in store.personal.connected()[1:]:
        Sharing(team, offline).fetch()  # The project may be shared no longer.
    for part in Router(store, actor, cwd, session, private, []).address(incoming)[0]:
        if part.store.is_team:  # What is refused must not wait in an inbox that others read.
            with as_if_submitted(part) as (decision, added):
                decision.record("remember", promote(decision, Remember(submission=added)))
    [receipt] = submit(store, actor, [incoming], cwd=cwd, session=session, private=private, notes=notes)
    ids = [part.id for part in receipt.parts if part.ok]
    try:
        steps = [checked(Remember, submission=each, verified=verified) for each in ids]
        outcome = decide(store.personal, Who(OWNER), steps, offline=offline) if steps else Outcome()
    except CurateError as error:
        error.message += f"\nIt waits in the inbox as {' and '.join(each[:SHORT_ID] for each in ids)}."
        raise
    outcome.notes[:0] = notes
    return receipt, outcome


def as_said_in(cwd: str, claims: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """The claims with their defaults: a person's word is a decision, and in the home folder about them."""
    scope = "user" if os.path.realpath(cwd) == os.path.realpath(os.path.expanduser("~")) else "project"
    return [{"kind": "decision", "scope": scope, **claim} for claim in claims]


@contextmanager
def as_if_submitted(part: Addressed) -> Iterator[tuple[Decision, str]]:
    """A decision of the owner's in a store that has this submission, with its id. Nothing is written."""
    with rehearsal(part.store, private=True) as transaction:
        data = stamp(part.file.data, part.stamps)
        added = transaction.add_submission(data, "asked", parse(data), part.stamps["project"])
        transaction.indexer.settle()
        yield Decision(transaction, OWNER, None), added
