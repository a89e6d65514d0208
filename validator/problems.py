"""What is wrong with a file, and where. A message never repeats a value from the file."""

from collections.abc import Iterable
from typing import NamedTuple


class Problem(NamedTuple):
    kind: str  # file, encoding, limit, yaml, schema, secret or transcript
    line: int  # From 1, in the file as it was written.
    message: str
    fingerprint: str = ""  # Of a secret: what the owner overrules.

    def __str__(self) -> str:
        return f"line {self.line}: {self.message}"

    def as_json(self) -> dict[str, str | int]:
        return {"kind": self.kind, "line": self.line, "message": self.message}


class Invalid(Exception):
    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "; ".join(map(str, self.problems))


def refusal(kind: str, line: int, message: str) -> Invalid:
    return Invalid([Problem(kind, line, message)])
