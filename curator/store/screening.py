"""The secret gate over what goes into git and what came out of it: writes, hooks, pushes and syncs."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from curator.cache.lookup import filed
from curator.cache.queries import Cache
from curator.model import layout
from curator.model.claim import SHORT_ID
from curator.model.masking import secrets_in
from curator.model.record import MAX_RECORD_BYTES, Record, decode_record
from curator.store.damage import Damage
from curator.system.git import Git
from curator.system.git_history import Commit, FileChange, decode_path, is_regular, messages_by_hand
from curator.system.location import Store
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


def records_quoting(cache: Cache, subject: str) -> list[str]:
    """Any record's summary quotes the claim, but a redaction holds it only if it carries it."""
    return cache.column(
        """SELECT DISTINCT source FROM entries JOIN records ON records.id = source
        WHERE subject = ?
        AND (action != 'redact' OR json_extract(data, '$.change.claim.text') != '[redacted]')
        ORDER BY source""",
        subject,
    )


def missed_by_redaction(cache: Cache) -> Iterator[Damage]:
    """Records that a machine wrote about a claim before it heard of that claim's redaction."""
    if not cache.value("SELECT 1 FROM entries WHERE subject > 'file:' AND subject < 'file;'"):
        return
    redacted = "SELECT DISTINCT subject FROM entries WHERE outcome = 'redacted' AND subject LIKE 'claim:%'"
    for subject in cache.column(redacted):
        claim = subject.removeprefix("claim:")[:SHORT_ID]
        for record in records_quoting(cache, subject):
            yield Damage(
                cache.value("SELECT path FROM records WHERE id = ?", record),
                f"it may quote the redacted claim {claim}; run `curate redact --as owner {claim}` again",
            )


def suspects(cache: Cache) -> set[str]:
    """The ids that `new_secrets` would look at now."""
    return {
        *cache.column("SELECT id FROM claims WHERE masked"),
        *cache.column("SELECT id FROM submissions WHERE state = 'pending'"),
    }


def new_secrets(store: Store, cache: Cache, known: Collection[str]) -> list[str]:
    """A note for each claim and pending submission, other than the `known`, that holds a finding."""
    found = [f"Claim {claim.short_id}" for claim in cache.claims("masked") if claim.id not in known]
    rows = [row for row in filed(cache, "state = 'pending'") if row.id not in known]
    allowed = cache.register("allow")
    for row, data in zip(rows, store.git.read_blobs(row.blob for row in rows), strict=True):
        if secrets_in_file(row.path, data, allowed):
            found.append(f"Submission {row.short_id}")
    return [
        f"{each} holds what looks like a secret, which is masked here. See `curate redact --help`."
        for each in found
    ]
