"""The kinds of evidence, how each is named and judged, and what checking one can find.

A new kind about a file's contents is a function and a row in CONTENT_JUDGES, once the format has its key. A
commit is judged by a view of the project's history, and a command by the checker.
"""

from __future__ import annotations

import os

from curator.model.text import one_line, shortened

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from curator.evidence.quote import Text
    from curator.model.claim import Claim

    Evidence = dict[str, Any]

HOLDS, BROKEN, UNSEEN, REFERENCE = "holds", "broken", "unseen", "reference"


class Check:
    """The outcome of one piece of evidence."""

    def __init__(self, label: str, result: str, note: str = "") -> None:
        self.label = label
        self.result = result
        self.note = note

    def __str__(self) -> str:
        return f"{self.label}: {self.note or self.result}"

    def __repr__(self) -> str:
        return f"Check({self.label!r}, {self.result!r}, {self.note!r})"

    def as_json(self) -> dict[str, str]:
        return {"label": self.label, "result": self.result, "note": self.note}


class Verdict:
    """The outcome of all of a claim's evidence, judged at the project's commit `revision`."""

    def __init__(self, checks: list[Check], revision: str = "") -> None:
        self.checks = checks
        self.revision = revision
        results = {check.result for check in checks} - {REFERENCE}
        self.checkable = bool(results)
        self.result = BROKEN if BROKEN in results else HOLDS if results == {HOLDS} else UNSEEN

    def __repr__(self) -> str:
        return f"Verdict({self.checks!r}, {self.revision!r})"

    @property
    def reason(self) -> str:
        if not self.checkable:
            return "no checkable evidence"
        first, *others = (check for check in self.checks if check.result == self.result)
        return f"{first} (and {len(others)} more)" if others else str(first)

    def as_json(self) -> dict[str, object]:
        checks = [check.as_json() for check in self.checks]
        return {"result": self.result, "reason": self.reason, "revision": self.revision, "checks": checks}


def _judge_quote(file: Text, path: str, item: Evidence) -> tuple[str, str]:
    quote = str(item["quote"])
    if file.has_quote(quote):
        return HOLDS, ""
    if file.is_commented_out(quote):
        return BROKEN, "the quoted code is commented out"
    return BROKEN, "the quoted words are not there"


def _judge_field(file: Text, path: str, item: Evidence) -> tuple[str, str]:
    from curator.evidence.field import UnreadableField, is_equal, values_of

    try:
        values = values_of(file, path, str(item["field"]))
    except UnreadableField as why:
        return UNSEEN, str(why)
    if not values:
        return BROKEN, "the field is not there"
    if item.get("equals") is None or any(is_equal(value, item["equals"]) for value in values):
        return HOLDS, ""
    return BROKEN, "the field has another value"


# By the key that stands beside `file`. Each gives a result and a note.
CONTENT_JUDGES: dict[str, Callable[[Text, str, Evidence], tuple[str, str]]] = {
    "field": _judge_field,
    "quote": _judge_quote,
}
IN_FILES = (*CONTENT_JUDGES, "path")
CHECKABLE = (*IN_FILES, "commit", "command")


def kind_of(item: Evidence) -> str:
    """The item's kind. `said` verifies nothing, and stands for any that this version does not know."""
    if item.get("file"):
        return next((kind for kind in CONTENT_JUDGES if item.get(kind)), "path")
    return next((kind for kind in ("path", "commit", "command", "url") if item.get(kind)), "said")


def cited_path(item: Evidence) -> str:
    """The path as git spells it; empty if there is none, or if it leads out of the project."""
    return inside(str(item.get("file") or item.get("path") or ""))


def inside(path: str) -> str:
    path = os.path.normpath(path)
    return "" if "\0" in path or path.partition("/")[0] in ("", ".", "..", ".git") else path


def label_of(item: Evidence) -> str:
    kind = kind_of(item)
    subject = item.get("file") or item.get(kind, "")
    if kind == "command":
        subject = " ".join(map(str, subject))
    elif kind in CONTENT_JUDGES:
        subject = f"{item['field']} in {subject}" if kind == "field" else f"in {subject}"
    return shortened(one_line(f"{kind} {subject}"), 160)


def has_checkable_evidence(claim: Claim) -> bool:
    return any(kind_of(item) in CHECKABLE for item in claim.evidence)


def checks_once_held(claim: Claim) -> bool:
    """Whether checks verified it. Its files were then tracked, so a missing one is gone, not out of sight."""
    return claim.kind == "fact" and bool(claim.verified_at) and not claim.verified_how


def same_host(one: str, other: str) -> bool:
    return one.casefold().split() == other.casefold().split()


def is_on_another_host(claim: Claim, host: str) -> bool:
    return bool(claim.evidence_host) and not same_host(claim.evidence_host, host)
