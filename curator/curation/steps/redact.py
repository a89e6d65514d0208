"""Drops text for good. The files that held it leave the tree, and one record carries on the rest of them."""

from __future__ import annotations

import json
from collections.abc import Iterator

from curator.cache.lookup import filed, find
from curator.curation.steps.decision import Decision
from curator.model import layout
from curator.model.claim import Claim
from curator.model.fold import REDACTED_TEXT
from curator.model.masking import carry
from curator.model.plan import Redact
from curator.model.record import Change, Record, decode_record
from curator.store.screening import records_quoting
from curator.submit.submission import load


def redact(decision: Decision, step: Redact) -> list[Change]:
    """It writes its own record, since that has more than changes."""
    kind, target = find(decision.cache, step.target, "claim", "submission", "record")
    named = "SELECT wording FROM claims WHERE id = ?1 OR (submission = ?1 AND masked)"
    wordings = set(decision.cache.column(named, target)) - {layout.wording_id(REDACTED_TEXT)}
    # The same words may stand in a claim that it replaced, or in a submission that was rejected.
    claims = decision.cache.claims(
        "id = ?1 OR wording IN (SELECT value FROM json_each(?2)) ORDER BY id", target, json.dumps([*wordings])
    )
    submissions = [target, *(claim.submission for claim in claims), *_submissions_saying(decision, wordings)]
    drop(decision, claims, submissions, [target] if kind == "record" else [], step.reason)
    if kind == "submission":
        for claim in decision.cache.claims(
            'submission = ? AND data NOT LIKE \'%"cause": "redacted"%\'', target
        ):
            decision.notes.append(
                f"Claim {claim.short_id} came from it and keeps its text. Redact that too if it must go."
            )
    return []


def drop(
    decision: Decision, claims: list[Claim], submissions: list[str], records: list[str], reason: str
) -> None:
    """Redacting a claim again drops what other machines have written about it since."""
    subjects = {f"claim:{claim.id}" for claim in claims}
    holding = [source for subject in sorted(subjects) for source in records_quoting(decision.cache, subject)]
    rows = [
        row
        for each in dict.fromkeys(submissions)
        for row in filed(decision.cache, "id = ? AND state != 'redacted'", each)
    ]
    dropped = [
        each for each in dict.fromkeys(records + holding) if not decision.transaction.indexer.is_dropped(each)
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
    decision.concerned += [claim.id for claim in claims]
    carried = carry(
        _read(decision, dropped), subjects, decision.cache.register("allow"), keep_words=not records
    )
    decision.record("redact", changes, carried)


def _submissions_saying(decision: Decision, wordings: set[str]) -> Iterator[str]:
    for row in filed(decision.cache, "state != 'redacted'") if wordings else []:
        if any(layout.wording_id(claim.text) in wordings for claim in load(decision.view, [row])[0].proposed):
            yield row.id


def _read(decision: Decision, record_ids: list[str]) -> dict[str, Record]:
    blobs = [decision.cache.value("SELECT blob FROM records WHERE id = ?", each) for each in record_ids]
    contents = decision.store.git.read_blobs(blobs)
    return {each: decode_record(data)[0] for each, data in zip(record_ids, contents, strict=True)}
