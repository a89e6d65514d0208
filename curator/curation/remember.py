"""The owner's word: a submission and its promotion in one step."""

import os
from collections.abc import Sequence
from typing import Any

from curator.curation.decide import Outcome, decide
from curator.errors import CurateError
from curator.model.claim import SHORT_ID
from curator.model.plan import Remember, Who, checked
from curator.model.roles import OWNER
from curator.submit.incoming import incoming_claims
from curator.submit.submit import Receipt, submit
from curator.system.location import Store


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
    """Submits claims, as decisions unless they say otherwise, and promotes them as the owner.

    What is said in the home folder is about the person. The receipt tells of a submission that was refused.
    """
    notes: list[str] = []
    scope = "user" if os.path.realpath(cwd) == os.path.realpath(os.path.expanduser("~")) else "project"
    incoming = incoming_claims([{"kind": "decision", "scope": scope, **claim} for claim in claims])
    actor, session = submitter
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
