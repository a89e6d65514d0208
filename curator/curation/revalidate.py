"""Validates promoted submissions again: they may have passed an older gate, here or on another machine."""

from contextlib import suppress
from typing import Any, NamedTuple

from curator.cache.queries import Cache
from curator.cache.submissions import SubmissionRow, submissions_in
from curator.submit.submission import StoreView, load
from curator.system.files import read_state, write_state
from curator.system.git import GitFailed
from curator.system.git_history import difference
from curator.system.location import Store
from curator.system.progress import tracked
from validator import validate
from validator.problems import Problem
from validator.secrets import mask

_STATE = "revalidated.json"
_BATCH = 200


class Faulty(NamedTuple):
    submission: SubmissionRow
    problems: list[Problem]

    @property
    def has_secret(self) -> bool:
        return any(problem.kind == "secret" for problem in self.problems)

    def as_json(self) -> dict[str, Any]:
        problems = [problem.as_json() for problem in self.problems]
        return {"id": self.submission.id, "path": mask(self.submission.path), "problems": problems}


class Revalidation(NamedTuple):
    commit: str
    checked: int
    faulty: list[Faulty]

    def remember(self, store: Store) -> None:
        """Notes how far validation has come.

        A secret is reported again each time, until it is redacted or overruled.
        """
        secrets = [each.submission.id for each in self.faulty if each.has_secret]
        with suppress(OSError):  # At worst, the work is done twice.
            write_state(store.local(_STATE), {"commit": self.commit, "secrets": secrets})


def revalidate(store: Store, cache: Cache) -> Revalidation:
    rows, allowed = _due(store, cache), cache.allowed
    batches = (rows[start : start + _BATCH] for start in range(0, len(rows), _BATCH))
    items = (item for batch in batches for item in load(StoreView(store, cache), batch))
    faulty = [
        Faulty(item.row, problems)
        for item in tracked(items, "Validating submissions", len(rows))
        if (problems := validate(item.data, allowed=allowed).problems)
    ]
    return Revalidation(cache.commit, len(rows), faulty)


def _due(store: Store, cache: Cache) -> list[SubmissionRow]:
    """The promoted submissions that have not been validated here yet.

    Going by commits and not by time, since an old promotion may arrive late from another machine.
    """
    promoted = submissions_in(cache, "promoted")
    last = read_state(store.local(_STATE))
    if not last.get("commit"):
        return promoted
    try:
        arrived = {change.path for change in difference(store.git, last["commit"], cache.commit)}
    except GitFailed:  # History was rewritten.
        return promoted
    return [row for row in promoted if row.path in arrived or row.id in last.get("secrets", ())]
