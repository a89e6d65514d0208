"""The topic check: a decision may rest on a review only while what the review showed still stands."""

from collections.abc import Iterable, Mapping

from curator.cache.queries import Cache
from curator.errors import Conflict
from curator.model.claim import SHORT_ID
from curator.system.files import read_state, write_state
from curator.system.location import Store

_NOTES = "reviews.json"
Seen = list[tuple[str, str, int]]  # Each audience and topic, with a digest of its current claims.


def state_of(cache: Cache, topics: Iterable[tuple[str, str]]) -> Seen:
    return [(audience, topic, cache.topic_digest(audience, topic)) for audience, topic in topics]


def note(store: Store, actor: str, submission_id: str, seen: Seen) -> None:
    """Notes what a review showed. Call it under the write lock, as `forget` too."""
    write_state(store.local(_NOTES), read_state(store.local(_NOTES)) | {f"{actor} {submission_id}": seen})


def forget(store: Store, decided: set[str]) -> None:
    notes = read_state(store.local(_NOTES))
    kept = {name: seen for name, seen in notes.items() if name.partition(" ")[2] not in decided}
    if kept != notes:
        write_state(store.local(_NOTES), kept)


def outdated_reviews(
    store: Store, cache: Cache, actor: str, shown: Mapping[str, Seen] | None = None
) -> dict[str, Conflict]:
    """The error to raise for each submission whose topics have changed since this actor reviewed it.

    `shown` is from a front end that keeps its own notes, by submission.
    """
    notes = read_state(store.local(_NOTES))
    for name, states in (shown or {}).items():
        notes[f"{actor} {name}"] = [list(state) for state in states]
    outdated = {}
    for name, seen in notes.items():
        reviewer, _, submission_id = name.partition(" ")
        now = state_of(cache, [(audience, topic) for audience, topic, _ in seen]) if reviewer == actor else []
        if changed := [state[1] for state in now if list(state) not in seen]:
            short_id = submission_id[:SHORT_ID]
            outdated[submission_id] = Conflict(
                f"The topic {', '.join(changed)} has changed since submission {short_id} was reviewed.",
                f"Review it again: `curate review --as {actor} {short_id}`.",
            )
    return outdated
