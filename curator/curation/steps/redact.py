"""Drops text for good. The files that held it leave the tree, and one record carries on the rest of them."""

from collections.abc import Container, Iterable, Iterator

from curator.cache.lookup import find
from curator.cache.queries import Cache
from curator.cache.records import curators_words, dropped_ids, is_dropped, record_files, records_quoting
from curator.cache.submissions import submissions_in
from curator.curation.leaked_text import LeakedText
from curator.curation.steps.decision import Decision
from curator.model import layout
from curator.model.claim import SHORT_ID, Claim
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
    leak = _drop(decision, claims, submissions, [target] if kind == "record" else [], step.reason)
    kept = [claim.id for claim in cache.claims_of(target) if claim.cause != "redacted"]
    decision.notes += [
        f"Claim {each[:SHORT_ID]} came from it and keeps its text. Redact that too if it must go."
        for each in kept
    ]
    decision.notes += [
        f"{each[:SHORT_ID]} has some of the same words, and stays. Redact that too if it holds the secret."
        for each in sorted(leak.kept_by().difference(kept))
    ]
    return []


def redact_again(decision: Decision, known: Container[str], undecided: Container[str]) -> None:
    """Redacts what machines wrote before they heard of the redactions.

    That includes the claims, other than the `known`, that have the same words or were promoted from one of
    the submissions that were dropped `undecided`.
    """
    cache = decision.cache
    if not dropped_ids(cache):
        return
    wordings = set(map(layout.wording_id, LeakedText(decision.store.git, cache).claims))
    new = [claim for claim in cache.all_claims(include_retired=True) if claim.id not in known]
    claims = [c for c in new if c.submission in undecided or layout.wording_id(c.text) in wordings]
    claims += cache.redacted_claims()
    _drop(
        decision, claims, [*(c.submission for c in claims), *_submissions_saying(decision, wordings)], [], ""
    )


def redaction_state(cache: Cache) -> tuple[set[str], set[str]]:
    """What `redact_again` must be told of the store as it was before the other machines' work came in."""
    claims = cache.all_claims(include_retired=True) if (dropped := dropped_ids(cache)) else []
    return {claim.id for claim in claims}, dropped - {claim.submission for claim in claims}


def _drop(
    decision: Decision, claims: list[Claim], submissions: list[str], records: list[str], reason: str
) -> LeakedText:
    """Redacts claims, and drops these files and every record that holds or quotes their text."""
    cache, allowed, subjects = decision.cache, decision.cache.allowed, {f"claim:{c.id}" for c in claims}

    def dropping(files: Iterable[str]) -> list[Change]:
        return [
            Change(subject=f"file:{each}", outcome="redacted")
            for each in files
            if not is_dropped(cache, each)
        ]

    new = [claim for claim in claims if claim.cause != "redacted"]
    changes = [Change(subject=f"claim:{c.id}", outcome="redacted", by=c.replaced_by) for c in new]
    changes += dropping([*records, *(each for claim in claims for each in records_quoting(cache, claim.id))])
    changes += dropping(filter(cache.submission_state, submissions))
    leak = LeakedText(decision.store.git, cache, changes, records)
    changes += dropping(source for source, words in curators_words(cache) if leak.is_in(words))
    decision.concerned += [claim.id for claim in claims]
    read = _read(decision, [change.name for change in changes])
    carried = carry(
        {each: read.pop(each) for each in records if each in read}, subjects, allowed, lambda _: ""
    )
    carried += carry(read, subjects, allowed, leak.hidden_in)
    why = {"reason": leak.hidden_in(reason)}
    decision.record("redact", [change.model_copy(update=why) for change in changes], carried)
    return leak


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
