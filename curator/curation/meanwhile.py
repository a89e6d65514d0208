"""Finds what somebody else has decided since a curator looked at it."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from curator.cache.lookup import find
from curator.cache.queries import Cache
from curator.cache.records import history
from curator.errors import Conflict, Refused
from curator.model.history import heads
from curator.model.summary import decided

Saw = Mapping[str, str]  # By id: the `record` of a claim, or the `state` of a submission.


def as_they_stand(cache: Cache, ids: Iterable[str]) -> dict[str, str]:
    """What a curator would see now of those that this store has."""
    now = {}
    for typed in ids:
        with suppress(Refused):
            claim = cache.claim(found := find(cache, typed, "claim", "submission")[1])
            now[typed] = claim.record if claim else cache.submission_state(found) or ""
    return now


def overtaken(cache: Cache, saw: Saw) -> dict[str, Conflict]:
    """The error to raise for each of these that is no longer as it was seen."""
    errors = {}
    for typed, now in as_they_stand(cache, saw).items() - saw.items():
        what = "; ".join(map(decided, heads(history(cache, *find(cache, typed, "claim", "submission")))))
        errors[typed] = Conflict(f"That was decided meanwhile: {what or now}.", "Look at it again.")
    return errors
