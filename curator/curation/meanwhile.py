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


def as_they_stand(cache: Cache, typed: Iterable[str]) -> dict[str, str]:
    return {each: found[2] for each in typed if (found := _look_up(cache, each))}


def overtaken(cache: Cache, saw: Saw) -> dict[str, Conflict]:
    """The error to raise for each of these that is no longer as it was seen."""
    errors = {}
    for typed, seen in saw.items():
        if (found := _look_up(cache, typed)) and found[2] != seen:
            what = "; ".join(map(decided, heads(history(cache, *found[:2])))) or f"it is {found[2]}"
            errors[typed] = Conflict(f"That was decided meanwhile: {what}.", "Look at it again.")
    return errors


def _look_up(cache: Cache, typed: str) -> tuple[str, str, str] | None:
    """Its kind, its id, and how it stands. None if this store does not have it."""
    with suppress(Refused):
        kind, found = find(cache, typed, "claim", "submission")
        claim = cache.claim(found)
        return kind, found, claim.record if claim else cache.submission_state(found) or ""
    return None
