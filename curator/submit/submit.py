"""Adds submissions to the inbox. It never waits for the network or the lease."""

import os
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Any

from curator.cache.lookup import find_claim, find_submission
from curator.cache.open import open_cache
from curator.cache.queries import Cache
from curator.cache.submissions import SubmissionRow, submission_row, submissions_with_digest
from curator.errors import Refused
from curator.model import layout
from curator.model.claim import ACTIVE, PERSONAL, UNCONFIRMED, Claim
from curator.model.roles import require_role
from curator.model.text import counted
from curator.reader import Reader
from curator.search.duplicates import Related
from curator.store.transaction import NotForTheTeam, Transaction, rehearsal, write
from curator.submit import dropped_files, restated
from curator.submit.incoming import Addressed, Incoming, Router, line_of
from curator.submit.submission import StoredSubmission, claims_of
from curator.system.location import Store
from curator.system.progress import tracked
from curator.system.projects import learn_root
from validator import parse, stamp, validate
from validator.problems import Invalid, Problem
from validator.submission.schema import Submission

_MOST_COMPARED = 20  # Similar claims are a courtesy here; `review` looks for them all.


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
    store: str = PERSONAL
    readers: str = ""  # Who can read it there, in words.
    rest: "Receipt | None" = None  # For the claims that stayed personal, if the submission was split.

    @property
    def parts(self) -> "list[Receipt]":
        return [self, self.rest] if self.rest else [self]

    @property
    def ok(self) -> bool:
        return not self.problems

    def as_json(self) -> dict[str, Any]:
        return {
            **{name: value for name, value in vars(self).items() if name != "rest"},
            "id": self.id or None,
            "ok": self.ok,
            "problems": [problem.as_json() for problem in self.problems],
            "related": [each.as_json() for each in self.related],
        }


def submit(
    store: Store,
    actor: str,
    incoming: Sequence[Incoming],
    *,
    cwd: str,
    session: str = "",
    private: bool = False,
    dry_run: bool = False,
    notes: list[str] | None = None,
) -> list[Receipt]:
    """Adds submissions to the inboxes where they belong, and returns one receipt for each file.

    The good ones go in, in one commit for each store. Remarks are added to `notes`.
    """
    notes = [] if notes is None else notes
    router = Router(store, actor, cwd, session, private, notes)
    receipts: list[Receipt] = []
    by_store: dict[str, list[tuple[Addressed, Receipt]]] = {}
    for file in tracked(incoming, "Checking", len(incoming)):
        parts, report = router.address(file)
        name, warnings = dropped_files.shown_name(file.name), list(map(str, report.warnings))
        receipts.append(Receipt(name, problems=list(report.problems), warnings=warnings))
        receipts[-1].rest = Receipt(name) if len(parts) > 1 else None
        for part, receipt in zip(parts, receipts[-1].parts, strict=False):
            by_store.setdefault(part.store.name, []).append((part, receipt))
    targets = [pairs[0][0].store for pairs in by_store.values()]
    for target in targets or store.connected()[:1]:
        with open_cache(target) as cache:
            require_role(cache.roles, actor, "submitter")
    for target in targets:
        work = partial(_add_all, pairs=by_store[target.name], allowed=router.allowed, dry_run=dry_run)
        if dry_run:
            with rehearsal(target, private=True) as transaction:
                work(transaction)
        else:
            notes += write(target, work)
    for each in store.personal.connected() if targets and not dry_run else ():
        _clear_sources(each, incoming, receipts)
    for target in () if dry_run else targets:
        notes += dropped_files.take_in(target)
    return receipts


def _add_all(
    transaction: Transaction, pairs: list[tuple[Addressed, Receipt]], allowed: set[str], dry_run: bool
) -> list[str]:
    """Adds the files and returns the notes. The receipts are filled in last, since this may run again."""
    store, readers = transaction.store, transaction.store.readers
    filled = [
        replace(each, warnings=list(each.warnings), store=store.name, readers=readers) for _, each in pairs
    ]
    if not dry_run:
        for checkout in {part.checkout.root: part.checkout for part, _ in pairs}.values():
            learn_root(store, checkout)
    with ExitStack() as stack:

        @lru_cache(None)
        def reader_in(root: str) -> Reader:
            return stack.enter_context(Reader(store.personal, root, cache=transaction.cache))

        added = [
            _add(transaction, reader_in(part.checkout.root), part, receipt, allowed)
            for (part, _), receipt in zip(pairs, filled, strict=True)
        ]
    transaction.indexer.settle()
    rows = [submission_row(transaction.cache, receipt.id) for receipt in filled]
    if (items := [item for item in added if item]) and not dry_run:
        _commit(transaction, items)
    for (_, receipt), result, row in zip(pairs, filled, rows, strict=True):
        vars(receipt).update(vars(result), **{"path": row.path or "", "state": row.state} if row else {})
    return transaction.notes


def _add(
    transaction: Transaction, reader: Reader, part: Addressed, receipt: Receipt, allowed: set[str]
) -> StoredSubmission | None:
    """Fills in the receipt, and returns the submission if it is new."""
    file, submission, stamps = part.file, part.submission, part.stamps
    if seen := _seen_before(transaction.cache, file, stamps["source_digest"]):
        receipt.id = seen.id
        return None
    try:
        data = stamp(file.data, stamps | _links(transaction, submission))
        stored = parse(data)
        if allowed != (allowed_here := transaction.cache.allowed):  # An owner overrules for one store alone.
            receipt.problems = list(validate(data, allowed=allowed_here).problems)
        words = stored.title or stored.proposed_claims()[0].text.replace("/", " ")
        name = layout.submission_name(receipt.name if file.name else words)[0]
        origin = {"host": stamps["source_host"], "project": stamps["project"], "person": stored.source_person}
        item = StoredSubmission(
            SubmissionRow(layout.make_id(data), name, actor=stored.source_runtime, **origin), data
        )
        item.submission = stored
        if receipt.ok:
            _compare(transaction, reader, item, receipt)
        if receipt.ok:
            receipt.id, receipt.new = transaction.add_submission(data, name, stored, stamps["project"]), True
    except Invalid as invalid:
        receipt.problems = list(invalid.problems)
    except NotForTheTeam as error:
        receipt.problems = [
            Problem("private", 1, f"{error.message[0].lower()}{error.message[1:]} {error.hint}")
        ]
    except Refused as error:
        receipt.problems = [Problem("link", line_of(file, str(error.details["key"])), error.message)]
    return item if receipt.new else None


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


def _compare(transaction: Transaction, reader: Reader, item: StoredSubmission, receipt: Receipt) -> None:
    """Refuse a submission that only restates memory, and note what else it comes close to."""
    cache = transaction.cache
    # What the personal store knows is news to a team, but not the reverse.
    knowing = [cache] if transaction.store.is_team else reader.caches
    claims = claims_of(item, cache.aliases)
    corrected = {claim.id for claim in restated.claims_corrected(dropped_files.view_of(transaction), item)}
    repeats: list[Claim] = []
    for claim, proposed in zip(claims, item.proposed, strict=True):
        replaced = corrected | {find_claim(cache, each).id for each in proposed.replaces}
        twin = next(filter(None, (restated.twin_of(each, claim, replaced) for each in knowing)), None)
        # Fresh evidence is welcome for one that the agent was shown as UNCONFIRMED.
        twin = twin and reader.checked([twin])[0]
        if not replaced and (same := _repeated_claim(reader, claim, twin)):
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


def _repeated_claim(reader: Reader, claim: Claim, twin: Claim | None) -> Claim | None:
    """The claim that this one only says again: an active one in the same words, or one that it echoes."""
    if twin and twin.state == ACTIVE:
        return twin
    return next(filter(None, (restated.echoed(cache, claim) for cache in reader.caches)), None)


def _commit(transaction: Transaction, items: list[StoredSubmission]) -> None:
    several = len(items) > 1
    subject = f"Submit {counted(len(items), 'finding')}" if several else f"Submit: {items[0].title}"
    body = [f"{item.row.short_id} {item.title}" for item in items] if several else []
    transaction.commit(
        subject, body, [("Actor", items[0].row.actor), *(("Submission", item.id) for item in items)]
    )


def _clear_sources(store: Store, incoming: Sequence[Incoming], receipts: list[Receipt]) -> None:
    """Removes the submitted files that lie in the inbox folder.

    A file that was written in the inbox and then submitted must not be taken in a second time.
    """
    inbox = os.path.realpath(os.path.join(store.path, layout.PENDING))
    for file, receipt in zip(incoming, receipts, strict=True):
        if (
            all(part.id for part in receipt.parts)
            and file.name
            and os.path.realpath(os.path.dirname(file.name) or ".") == inbox
        ):
            with open_cache(store) as cache:
                is_ours = os.path.basename(file.name) in cache.inbox_file_names()
            with suppress(OSError), open(file.name, "rb") as opened:
                if not is_ours and opened.read() == file.data:
                    os.unlink(file.name)
