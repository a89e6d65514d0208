"""Adds submissions to the inbox. It never waits for the network or the lease."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

from curator.cache.lookup import SubmissionRow, filed, find_claim, find_submission
from curator.cache.open import open_cache
from curator.errors import Refused
from curator.evidence.live import recheck
from curator.model import layout
from curator.model.claim import ACTIVE, UNCONFIRMED, Claim
from curator.model.masking import masked
from curator.model.roles import require_role
from curator.model.text import counted, one_line
from curator.search.duplicates import Related, related
from curator.store.transaction import Transaction, rehearsal, write
from curator.submit import dropped_files, restated
from curator.submit.submission import StoredSubmission, claims_of
from curator.system.location import Store
from curator.system.progress import tracked
from curator.system.projects import Project, identify, learn_root
from validator import compose, frontmatter, parse, stamp, validate
from validator.problems import Invalid, Problem
from validator.submission.input_text import decode, normalise
from validator.submission.schema import Submission

_MOST_COMPARED = 20  # Similar claims are a courtesy here; `review` looks for them all.


class Incoming(NamedTuple):
    """With `once`, a draft that was seen before is not added again; without, only while it is pending."""

    data: bytes
    name: str = ""
    digest: str = ""
    once: bool = True


@dataclass
class Receipt:
    name: str
    id: str = ""
    path: str = ""
    new: bool = False
    state: str = ""
    problems: list[Problem] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    related: list[Related] = field(default_factory=list)
    known: list[str] = field(default_factory=list)  # The active claims that it restates.

    @property
    def ok(self) -> bool:
        return not self.problems

    def as_json(self) -> dict[str, Any]:
        return {
            **vars(self),
            "id": self.id or None,
            "ok": self.ok,
            "problems": [problem.as_json() for problem in self.problems],
            "related": [each.as_json() for each in self.related],
        }


class _Checked(NamedTuple):
    """A valid draft, and the frontmatter that it is to be stamped with."""

    draft: Incoming
    submission: Submission
    stamps: dict[str, Any]
    checkout: Project


def incoming_claims(claims: list[dict[str, Any]], body: str = "", **keys: Any) -> Incoming:
    return Incoming(compose({**keys, "claims": claims}, body), once=False)


def submit(
    store: Store,
    actor: str,
    drafts: Sequence[Incoming],
    *,
    cwd: str,
    session: str = "",
    dry_run: bool = False,
    notes: list[str] | None = None,
) -> list[Receipt]:
    """One receipt for each draft. The good ones go in, in one commit. Remarks are added to `notes`."""
    notes = [] if notes is None else notes
    with open_cache(store) as cache:
        require_role(cache.register("role"), actor, "submitter")
        allowed = cache.register("allow")
    defaults = masked(default_frontmatter(actor, cwd, session), allowed)
    checked = [_check(store, each, defaults, allowed) for each in tracked(drafts, "Checking", len(drafts))]
    if not any(isinstance(each, _Checked) for each, _ in checked):
        return [receipt for _, receipt in checked]

    def add_all(transaction: Transaction) -> list[Receipt]:
        receipts = [Receipt(**{**vars(each), "warnings": list(each.warnings)}) for _, each in checked]
        pairs = zip(checked, receipts, strict=True)
        items = [item for (each, _), receipt in pairs if each and (item := _add(transaction, each, receipt))]
        transaction.indexer.settle()
        for receipt in receipts:
            for row in filed(transaction.cache, "id = ?", receipt.id):
                receipt.path, receipt.state = row.path or "", row.state
        if items and not dry_run:
            _commit(transaction, actor, items)
        notes.extend(transaction.notes)
        return receipts

    if dry_run:
        with rehearsal(store, private=True) as transaction:
            return add_all(transaction)
    receipts = write(store, add_all)
    _clear_sources(store, drafts, receipts)
    notes.extend(dropped_files.take_in(store))
    return receipts


def default_frontmatter(actor: str, cwd: str, session: str) -> dict[str, Any]:
    return {
        "schema_version": 1,
        "source_runtime": actor,
        "submitted_at": datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "cwd": os.fsencode(os.path.abspath(cwd)).decode(errors="replace"),
        "source_session": one_line(session) or "unknown",
        "claim_status": "unverified",
    }


def _check(
    store: Store, draft: Incoming, defaults: dict[str, Any], allowed: dict[str, str]
) -> tuple[_Checked | None, Receipt]:
    name, actor = dropped_files.shown_name(draft.name), defaults["source_runtime"]
    report = validate(draft.data, defaults=defaults, allowed=allowed)
    receipt = Receipt(name, problems=list(report.problems), warnings=[str(each) for each in report.warnings])
    submission = report.submission
    if submission and submission.source_runtime != actor:
        message = f"source_runtime must be {actor}, the actor that submits it"
        receipt.problems.append(Problem("schema", _line_of(draft, "source_runtime"), message))
    if receipt.problems or not submission:
        return None, receipt
    checkout = identify(submission.cwd)
    project = submission.project or masked(one_line(checkout.name), allowed)
    host = store.host if any(claim.scope == "host" for claim in submission.proposed_claims()) else ""
    digest = draft.digest or layout.make_id(f"{actor}\n{project}\n{host}\n{normalise(decode(draft.data))}")
    given = {key for key, value in frontmatter(draft.data).items() if value not in (None, "")}
    stamps = {key: value for key, value in defaults.items() if key not in given}
    stamps |= {"source_host": store.host, "project": project, "source_digest": digest}
    if name and "source_file" not in given:
        stamps["source_file"] = name
    return _Checked(draft, submission, stamps, checkout), receipt


def _add(transaction: Transaction, checked: _Checked, receipt: Receipt) -> StoredSubmission | None:
    """Fill in the receipt, and return the submission if it is new."""
    draft, submission, stamps, checkout = checked
    cache = transaction.cache
    learn_root(transaction.store, checkout)
    where = "id = ? OR (digest = ? AND (? OR state = 'pending')) ORDER BY submitted_at, id"
    if seen := filed(cache, where, layout.make_id(draft.data), stamps["source_digest"], draft.once):
        receipt.id = seen[0].id
        return None
    try:
        data = stamp(draft.data, stamps | _links(transaction, submission))
        stored = parse(data)
    except Invalid as invalid:
        receipt.problems = list(invalid.problems)
        return None
    except Refused as error:
        receipt.problems = [Problem("link", _line_of(draft, str(error.details["key"])), error.message)]
        return None
    name = layout.submission_name(
        receipt.name or stored.title or stored.proposed_claims()[0].text.replace("/", " ")
    )[0]
    row = SubmissionRow(
        layout.make_id(data),
        name,
        "",
        "",
        "pending",
        "",
        stored.source_runtime,
        stamps["source_host"],
        stamps["project"],
        "",
        "",
        "",
    )
    item = StoredSubmission(row, data)
    item.submission = stored
    _compare(transaction, item, checkout, receipt)
    if receipt.problems:
        return None
    receipt.id, receipt.new = transaction.add_submission(data, name, stored), True
    return item


def _links(transaction: Transaction, submission: Submission) -> dict[str, str]:
    """What a submission names must exist. A file's name may be used again, so the id is stamped instead."""
    key = "replaces"
    try:
        for claim in submission.proposed_claims():
            for replaced in claim.replaces:
                find_claim(transaction.cache, replaced)
        key = "supersedes_submission"
        earlier = submission.supersedes_submission
        return {key: find_submission(transaction.cache, earlier).id} if earlier else {}
    except Refused as error:
        raise Refused(f"{key}: {error.message}", key=key) from None


def _compare(transaction: Transaction, item: StoredSubmission, checkout: Project, receipt: Receipt) -> None:
    """Refuse a submission that only restates memory, and note what else it comes close to."""
    store, cache = transaction.store, transaction.cache
    claims = claims_of(item, cache.register("alias"))
    corrected = {claim.id for claim in restated.claims_corrected(dropped_files.view_of(transaction), item)}
    repeats: list[Claim] = []
    for claim, proposed in zip(claims, item.proposed, strict=True):
        replaced = corrected | {find_claim(cache, each).id for each in proposed.replaces}
        twin = restated.twin_of(cache, claim, replaced)
        if twin:  # Fresh evidence is welcome for one that the agent was shown as UNCONFIRMED.
            twin = recheck(
                [twin], checkout, claim.project, store.host, store.settings["expiry_days"], store=store
            )[0]
        if (
            same := None
            if replaced
            else (twin if twin and twin.state == ACTIVE else restated.echoed(cache, claim))
        ):
            repeats.append(same)
        elif twin and twin.state == UNCONFIRMED:
            receipt.warnings.append(f"This offers fresh evidence for the UNCONFIRMED claim {twin.short_id}.")
        elif (
            len(transaction.indexer.tree.contents) < _MOST_COMPARED and len(receipt.related) < _MOST_COMPARED
        ):
            receipt.related += [each for each in related(cache, claim) if each.claim.id not in replaced]
    receipt.known = [claim.id for claim in repeats]
    said = [f"already known as claim {claim.id} ({claim.state}): {claim.text}" for claim in repeats]
    if len(repeats) == len(claims):
        receipt.problems = [Problem("known", 1, each) for each in said]
    else:
        receipt.warnings += [f"One claim is {each}" for each in said]


def _commit(transaction: Transaction, actor: str, items: list[StoredSubmission]) -> None:
    several = len(items) > 1
    subject = f"Submit {counted(len(items), 'finding')}" if several else f"Submit: {items[0].title}"
    body = [f"{item.row.short_id} {item.title}" for item in items] if several else []
    transaction.commit(subject, body, [("Actor", actor), *(("Submission", item.id) for item in items)])


def _clear_sources(store: Store, drafts: Sequence[Incoming], receipts: list[Receipt]) -> None:
    """A file that was written in the inbox and then submitted must not be taken in a second time."""
    inbox = os.path.realpath(os.path.join(store.path, layout.PENDING))
    for draft, receipt in zip(drafts, receipts, strict=True):
        if receipt.id and draft.name and os.path.realpath(os.path.dirname(draft.name) or ".") == inbox:
            with open_cache(store) as cache:
                is_ours = cache.value(
                    "SELECT 1 FROM files WHERE path = ?", layout.PENDING + os.path.basename(draft.name)
                )
            with suppress(OSError), open(draft.name, "rb") as file:
                if not is_ours and file.read() == draft.data:
                    os.unlink(draft.name)


def _line_of(draft: Incoming, key: str) -> int:
    return draft.data.count(b"\n", 0, max(draft.data.find(key.encode()), 0)) + 1
