"""Adds submissions to the inbox. It never waits for the network or the lease."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

from curator.cache.lookup import find_claim, find_submission
from curator.cache.open import open_cache
from curator.cache.queries import Cache
from curator.cache.submissions import SubmissionRow, submission_row, submissions_with_digest
from curator.errors import Refused
from curator.model import layout
from curator.model.claim import ACTIVE, UNCONFIRMED, Claim
from curator.model.masking import masked
from curator.model.roles import require_role
from curator.model.text import counted, one_line
from curator.reader import Reader
from curator.search.duplicates import Related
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
    """The bytes of a would-be submission.

    With `once`, a file that was seen before is not added again; without, only while it is pending.
    """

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
    """A valid file, and the frontmatter that it is to be stamped with."""

    file: Incoming
    submission: Submission
    stamps: dict[str, Any]
    checkout: Project


def incoming_claims(claims: list[dict[str, Any]], body: str = "", **keys: Any) -> Incoming:
    return Incoming(compose({**keys, "claims": claims}, body), once=False)


def submit(
    store: Store,
    actor: str,
    incoming: Sequence[Incoming],
    *,
    cwd: str,
    session: str = "",
    dry_run: bool = False,
    notes: list[str] | None = None,
) -> list[Receipt]:
    """Adds submissions to the inbox.

    One receipt for each file. The good ones go in, in one commit. Remarks are added to `notes`.
    """
    notes = [] if notes is None else notes
    with open_cache(store) as cache:
        require_role(cache.roles, actor, "submitter")
        allowed = cache.allowed
    defaults = masked(default_frontmatter(actor, cwd, session), allowed)
    checked = [
        _check(store, each, defaults, allowed) for each in tracked(incoming, "Checking", len(incoming))
    ]
    if not any(isinstance(each, _Checked) for each, _ in checked):
        return [receipt for _, receipt in checked]

    def add_all(transaction: Transaction) -> list[Receipt]:
        receipts = [Receipt(**{**vars(each), "warnings": list(each.warnings)}) for _, each in checked]
        pairs = zip(checked, receipts, strict=True)
        items = [item for (each, _), receipt in pairs if each and (item := _add(transaction, each, receipt))]
        transaction.indexer.settle()
        for receipt in receipts:
            if row := submission_row(transaction.cache, receipt.id):
                receipt.path, receipt.state = row.path or "", row.state
        if items and not dry_run:
            _commit(transaction, actor, items)
        notes.extend(transaction.notes)
        return receipts

    if dry_run:
        with rehearsal(store, private=True) as transaction:
            return add_all(transaction)
    receipts = write(store, add_all)
    _clear_sources(store, incoming, receipts)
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
    store: Store, file: Incoming, defaults: dict[str, Any], allowed: set[str]
) -> tuple[_Checked | None, Receipt]:
    name, actor = dropped_files.shown_name(file.name), defaults["source_runtime"]
    report = validate(file.data, defaults=defaults, allowed=allowed)
    receipt = Receipt(name, problems=list(report.problems), warnings=[str(each) for each in report.warnings])
    submission = report.submission
    if submission and submission.source_runtime != actor:
        message = f"source_runtime must be {actor}, the actor that submits it"
        receipt.problems.append(Problem("schema", _line_of(file, "source_runtime"), message))
    if receipt.problems or not submission:
        return None, receipt
    checkout = identify(submission.cwd, store.machine)
    project = submission.project or masked(one_line(checkout.name), allowed)
    host = store.host if any(claim.scope == "host" for claim in submission.proposed_claims()) else ""
    digest = file.digest or layout.make_id(f"{actor}\n{project}\n{host}\n{normalise(decode(file.data))}")
    given = {key for key, value in frontmatter(file.data).items() if value not in (None, "")}
    stamps = {key: value for key, value in defaults.items() if key not in given}
    stamps |= {"source_host": store.host, "project": project, "source_digest": digest}
    if name and "source_file" not in given:
        stamps["source_file"] = name
    return _Checked(file, submission, stamps, checkout), receipt


def _add(transaction: Transaction, checked: _Checked, receipt: Receipt) -> StoredSubmission | None:
    """Fill in the receipt, and return the submission if it is new."""
    file, submission, stamps, checkout = checked
    cache = transaction.cache
    learn_root(transaction.store, checkout)
    if seen := _seen_before(cache, file, stamps["source_digest"]):
        receipt.id = seen.id
        return None
    try:
        data = stamp(file.data, stamps | _links(transaction, submission))
        stored = parse(data)
    except Invalid as invalid:
        receipt.problems = list(invalid.problems)
        return None
    except Refused as error:
        receipt.problems = [Problem("link", _line_of(file, str(error.details["key"])), error.message)]
        return None
    name = layout.submission_name(
        receipt.name or stored.title or stored.proposed_claims()[0].text.replace("/", " ")
    )[0]
    host, project = stamps["source_host"], stamps["project"]
    row = SubmissionRow(layout.make_id(data), name, actor=stored.source_runtime, host=host, project=project)
    item = StoredSubmission(row, data)
    item.submission = stored
    _compare(transaction, item, checkout, receipt)
    if receipt.problems:
        return None
    receipt.id, receipt.new = transaction.add_submission(data, name, stored), True
    return item


def _seen_before(cache: Cache, file: Incoming, digest: str) -> SubmissionRow | None:
    alike = (row for row in submissions_with_digest(cache, digest) if file.once or row.state == "pending")
    return next(alike, None) or submission_row(cache, layout.make_id(file.data))


def _links(transaction: Transaction, submission: Submission) -> dict[str, str]:
    """Checks what a submission names, and returns the stamp for the one that it corrects.

    What a submission names must exist. A file's name may be used again, so the id is stamped instead.
    """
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
    cache = transaction.cache
    reader = Reader(transaction.store, checkout.root, cache=cache)
    claims = claims_of(item, cache.aliases)
    corrected = {claim.id for claim in restated.claims_corrected(dropped_files.view_of(transaction), item)}
    repeats: list[Claim] = []
    for claim, proposed in zip(claims, item.proposed, strict=True):
        replaced = corrected | {find_claim(cache, each).id for each in proposed.replaces}
        twin = restated.twin_of(cache, claim, replaced)
        # Fresh evidence is welcome for one that the agent was shown as UNCONFIRMED.
        twin = twin and reader.checked([twin])[0]
        if not replaced and (same := _repeated_claim(cache, claim, twin)):
            repeats.append(same)
        elif twin and twin.state == UNCONFIRMED:
            receipt.warnings.append(f"This offers fresh evidence for the UNCONFIRMED claim {twin.short_id}.")
        elif (
            len(transaction.indexer.tree.contents) < _MOST_COMPARED and len(receipt.related) < _MOST_COMPARED
        ):
            receipt.related += [each for each in reader.related(claim) if each.claim.id not in replaced]
    receipt.known = [claim.id for claim in repeats]
    said = [f"already known as claim {claim.id} ({claim.state}): {claim.text}" for claim in repeats]
    if len(repeats) == len(claims):
        receipt.problems = [Problem("known", 1, each) for each in said]
    else:
        receipt.warnings += [f"One claim is {each}" for each in said]


def _repeated_claim(cache: Cache, claim: Claim, twin: Claim | None) -> Claim | None:
    """The claim that this one only says again: an active one in the same words, or one that it echoes."""
    return twin if twin and twin.state == ACTIVE else restated.echoed(cache, claim)


def _commit(transaction: Transaction, actor: str, items: list[StoredSubmission]) -> None:
    several = len(items) > 1
    subject = f"Submit {counted(len(items), 'finding')}" if several else f"Submit: {items[0].title}"
    body = [f"{item.row.short_id} {item.title}" for item in items] if several else []
    transaction.commit(subject, body, [("Actor", actor), *(("Submission", item.id) for item in items)])


def _clear_sources(store: Store, incoming: Sequence[Incoming], receipts: list[Receipt]) -> None:
    """Removes the submitted files that lie in the inbox folder.

    A file that was written in the inbox and then submitted must not be taken in a second time.
    """
    inbox = os.path.realpath(os.path.join(store.path, layout.PENDING))
    for file, receipt in zip(incoming, receipts, strict=True):
        if receipt.id and file.name and os.path.realpath(os.path.dirname(file.name) or ".") == inbox:
            with open_cache(store) as cache:
                is_ours = os.path.basename(file.name) in cache.inbox_file_names()
            with suppress(OSError), open(file.name, "rb") as opened:
                if not is_ours and opened.read() == file.data:
                    os.unlink(file.name)


def _line_of(file: Incoming, key: str) -> int:
    return file.data.count(b"\n", 0, max(file.data.find(key.encode()), 0)) + 1
