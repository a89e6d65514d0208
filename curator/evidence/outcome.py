"""What checking evidence finds. Outcomes are stored and shown, so they never hold a file's contents."""

from __future__ import annotations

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
