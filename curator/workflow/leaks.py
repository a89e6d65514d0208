"""Finds text in the store that should not be there: received secrets, and what a redaction missed."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from curator.machine.location import Store
from curator.memory.claim import SHORT_ID
from curator.recall.cache import Cache
from curator.store.damage import Damage
from curator.store.screening import secrets_in_file
from curator.workflow.lookup import filed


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
