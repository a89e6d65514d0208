"""The inbox's list. Parsing a submission is slow and its bytes never change, so each is parsed once."""

from __future__ import annotations

from typing import Any

from curator.cache.lookup import SubmissionRow
from curator.submit.inbox import InboxFilter, pending_in
from curator.submit.submission import StoredSubmission, StoreView


class Listing:
    def __init__(self) -> None:
        self._summaries: dict[SubmissionRow, dict[str, Any]] = {}

    def pending(self, view: StoreView, wanted: InboxFilter) -> list[StoredSubmission]:
        items = pending_in(view, wanted._replace(kind=""))
        return [item for item in items if not wanted.kind or wanted.kind in self.summary(item)["kinds"]]

    def summary(self, item: StoredSubmission) -> dict[str, Any]:
        if item.row not in self._summaries:
            self._summaries[item.row] = item.as_json()
        return self._summaries[item.row]
