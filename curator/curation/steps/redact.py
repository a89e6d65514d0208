"""Drops text for good. The files that held it leave the tree, and one record carries on the rest of them."""

from collections.abc import Iterator

from curator.cache.lookup import find
from curator.cache.records import is_dropped, record_files, records_quoting
from curator.cache.submissions import submission_row, submissions_in
from curator.curation.steps.decision import Decision
from curator.model import layout
from curator.model.claim import Claim
from curator.model.fold import REDACTED_TEXT
from curator.model.masking import carry
from curator.model.plan import Redact
from curator.model.record import Change, Record, decode_record
from curator.submit.submission import load


def redact(decision: Decision, step: Redact) -> list[Change]:
    """Drops the target's text. It writes its own record, since that has more than changes."""
    cache = decision.cache
    kind, target = find(cache, step.target, "claim", "submission", "record")
    named = list(cache.claims_by_id([target]).values())
    leaking = [claim for claim in cache.claims_of(target) if claim.masked]
    wordings = cache.wording_ids([claim.id for claim in named + leaking]) - {layout.wording_id(REDACTED_TEXT)}
    # The same words may stand in a claim that it replaced, or in a submission that was rejected.
    claims = list({claim.id: claim for claim in cache.claims_worded(wordings) + named}.values())
    submissions = [target, *(claim.submission for claim in claims), *_submissions_saying(decision, wordings)]
    drop(decision, claims, submissions, [target] if kind == "record" else [], step.reason)
    decision.notes += [
        f"Claim {claim.short_id} came from it and keeps its text. Redact that too if it must go."
        for claim in cache.claims_of(target)
        if claim.cause != "redacted"
    ]
    return []


def drop(
    decision: Decision, claims: list[Claim], submissions: list[str], records: list[str], reason: str
) -> None:
    """Redacts claims, and drops these submissions and every record that holds their text.

    Redacting a claim again drops what other machines have written about it since.
    """
    subjects = {f"claim:{claim.id}" for claim in claims}
    holding = [source for claim in claims for source in records_quoting(decision.cache, claim.id)]
    rows = [
        row
        for each in dict.fromkeys(submissions)
        if (row := submission_row(decision.cache, each)) and row.state != "redacted"
    ]
    dropped = [each for each in dict.fromkeys(records + holding) if not is_dropped(decision.cache, each)]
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
    carried = carry(_read(decision, dropped), subjects, decision.cache.allowed, keep_words=not records)
    decision.record("redact", changes, carried)


def _submissions_saying(decision: Decision, wordings: set[str]) -> Iterator[str]:
    for row in (
        submissions_in(decision.cache, "pending", "promoted", "rejected", "corrected") if wordings else []
    ):
        if any(layout.wording_id(claim.text) in wordings for claim in load(decision.view, [row])[0].proposed):
            yield row.id


def _read(decision: Decision, record_ids: list[str]) -> dict[str, Record]:
    files = record_files(decision.cache, record_ids)
    contents = decision.store.git.read_blobs(file.blob for file in files.values())
    return {each: decode_record(data)[0] for each, data in zip(files, contents, strict=True)}
