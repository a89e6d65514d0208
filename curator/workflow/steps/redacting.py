"""Drops text for good. The files that held it leave the tree, and one record carries on the rest of them."""

from __future__ import annotations

import json
from collections.abc import Iterator

from curator.memory import layout
from curator.memory.claim import Claim
from curator.memory.fold import REDACTED_TEXT
from curator.memory.plan import Redact
from curator.memory.record import Change, Record, decode_record
from curator.memory.redaction import carry
from curator.workflow.items import load
from curator.workflow.leaks import records_quoting
from curator.workflow.lookup import filed, find
from curator.workflow.steps.desk import Desk


def redact(desk: Desk, step: Redact) -> list[Change]:
    """It writes its own record, since that has more than changes."""
    kind, target = find(desk.cache, step.target, "claim", "submission", "record")
    named = "SELECT wording FROM claims WHERE id = ?1 OR (submission = ?1 AND masked)"
    wordings = set(desk.cache.column(named, target)) - {layout.wording(REDACTED_TEXT)}
    # The same words may stand in a claim that it replaced, or in a submission that was rejected.
    claims = desk.cache.claims(
        "id = ?1 OR wording IN (SELECT value FROM json_each(?2)) ORDER BY id", target, json.dumps([*wordings])
    )
    submissions = [target, *(claim.submission for claim in claims), *_submissions_saying(desk, wordings)]
    drop(desk, claims, submissions, [target] if kind == "record" else [], step.reason)
    if kind == "submission":
        for claim in desk.cache.claims('submission = ? AND data NOT LIKE \'%"cause": "redacted"%\'', target):
            desk.notes.append(
                f"Claim {claim.short_id} came from it and keeps its text. Redact that too if it must go."
            )
    return []


def drop(desk: Desk, claims: list[Claim], submissions: list[str], records: list[str], reason: str) -> None:
    """Redacting a claim again drops what other machines have written about it since."""
    subjects = {f"claim:{claim.id}" for claim in claims}
    holding = [source for subject in sorted(subjects) for source in records_quoting(desk.cache, subject)]
    rows = [
        row
        for each in dict.fromkeys(submissions)
        for row in filed(desk.cache, "id = ? AND state != 'redacted'", each)
    ]
    dropped = [
        each for each in dict.fromkeys(records + holding) if not desk.transaction.indexer.is_dropped(each)
    ]
    changes = [
        *(
            Change(subject=f"claim:{c.id}", outcome="redacted", by=c.replaced_by, reason=reason)
            for c in claims
            if c.cause != "redacted"
        ),
        *(
            Change(subject=f"file:{each}", outcome="redacted", reason=reason)
            for each in dropped + [row.id for row in rows]
        ),
    ]
    desk.concerned += [claim.id for claim in claims]
    carried = carry(_read(desk, dropped), subjects, desk.cache.register("allow"), keep_words=not records)
    desk.record("redact", changes, carried)


def _submissions_saying(desk: Desk, wordings: set[str]) -> Iterator[str]:
    for row in filed(desk.cache, "state != 'redacted'") if wordings else []:
        if any(layout.wording(claim.text) in wordings for claim in load(desk.view, [row])[0].proposed):
            yield row.id


def _read(desk: Desk, record_ids: list[str]) -> dict[str, Record]:
    blobs = [desk.cache.value("SELECT blob FROM records WHERE id = ?", each) for each in record_ids]
    contents = desk.store.git.read_blobs(blobs)
    return {each: decode_record(data)[0] for each, data in zip(record_ids, contents, strict=True)}
