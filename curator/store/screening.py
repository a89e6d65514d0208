"""The secret gate over what goes into git: one judgement for writes, hooks and pushes."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from curator.machine.git import Git
from curator.memory import layout
from curator.memory.masking import secrets_in
from curator.memory.record import MAX_RECORD_BYTES, Record, decode_record
from curator.store.changes import Commit, FileChange, decode_path, is_regular, messages_by_hand
from validator import validate
from validator.secrets import Finding, scan


def secrets_in_record(record: Record, summary: str, allowed: Collection[str]) -> list[Finding]:
    ids = {"subject", "follows", "claims", "by"}
    changes = [*record.changes, *(change for carried in record.carries for change in carried.changes)]
    values = [change.model_dump(mode="json", exclude_defaults=True, exclude=ids) for change in changes]
    return secrets_in([values, summary], allowed)


def secrets_in_file(path: str, data: bytes, allowed: Collection[str]) -> list[str]:
    """Each finding's kind and line, never its value."""
    found = [f"{finding.kind} in its name" for finding in scan(decode_path(path), allowed)]
    role = layout.role_of(path)
    if role == "record":
        try:
            return found + [finding.kind for finding in secrets_in_record(*decode_record(data), allowed)]
        except ValueError:
            pass
    if role == "submission":
        problems = validate(data, allowed=allowed).problems
        if not any(problem.kind in ("encoding", "limit") for problem in problems):
            return found + [f"line {p.line}: {p.message}" for p in problems if p.kind == "secret"]
    return found + [f"line {f.line}: {f.kind}" for f in scan(data.decode(errors="replace"), allowed)]


def secrets_added(
    git: Git, changes: list[FileChange], allowed: Collection[str]
) -> Iterator[tuple[FileChange, str]]:
    """Findings in the files that these changes bring. A file that only moves brings nothing."""
    added: dict[str, FileChange] = {}
    moved = {change.old for change in changes if change.new is None}
    for change in changes:
        rendered = change.commit.by_curate and layout.role_of(change.path) == "generated"
        is_move = (
            change.new in moved
            and layout.role_of(change.path) == "submission"
            and not change.path.startswith(layout.PENDING)
        )
        if change.new and is_regular(change.new) and not rendered and not is_move:
            added.setdefault(change.new, change)
    for blob, size in git.sizes(added).items():
        if size > MAX_RECORD_BYTES:
            yield added.pop(blob), "too large to check"
    for change, data in zip(added.values(), git.read_blobs(added), strict=True):
        for finding in secrets_in_file(change.path, data, allowed):
            yield change, finding


def secrets_in_messages(
    git: Git, old: str | None, new: str, allowed: Collection[str]
) -> Iterator[tuple[FileChange, str]]:
    for commit, text in messages_by_hand(git, old, new).items():
        for finding in scan(text, allowed):
            yield FileChange("the commit message", None, None, Commit(commit, "", [])), finding.kind
