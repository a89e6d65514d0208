"""Puts each waiting submission and draft to the model, and applies what it may decide.

No lease is held while the model thinks, so a person is never kept waiting. The topic check covers the gap.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

from curator.agents.auto.authority import Question, require_evidence
from curator.agents.auto.case import Case, open_case
from curator.agents.auto.command import ModelCommand, NoReply
from curator.agents.auto.ledger import Ledger
from curator.agents.auto.planning import Planned
from curator.agents.auto.reply import prompt_for, read_reply
from curator.agents.capture import settling
from curator.agents.capture.drafts import Draft
from curator.errors import Conflict, Refused, Unavailable
from curator.evidence.checker import Checker
from curator.machine.location import Store
from curator.memory.claim import SHORT_ID
from curator.memory.plan import Who
from curator.memory.text import counted, one_line, shortened
from curator.store import lease
from curator.store.lock import locked
from curator.store.snapshot import open_cache
from curator.workflow import known
from curator.workflow.decide import Outcome, decide
from curator.workflow.inbox import Filter, pending
from curator.workflow.items import View
from curator.workflow.lookup import find_submission
from curator.workflow.review import prepare
from validator.secrets import mask

DECIDED, ASKED, FAILED, LEFT = "decided", "asked", "failed", "left"
_MOST_IN_BACKGROUND = 10  # Syncing waits for the run to end.
_MOST_SILENCES = 3


@dataclass
class Result:
    id: str
    title: str
    state: str
    message: str
    actions: list[str] = field(default_factory=list)
    outcome: Outcome | None = None

    def as_json(self) -> dict[str, Any]:
        return {**vars(self), "outcome": self.outcome and self.outcome.as_json()}


def review_all(store: Store, actor: str) -> None:
    """The background job. It raises if a case has failed, so that `doctor` tells of it."""
    reviewer = Reviewer(store, Who(actor, "background"), unattended=True)
    if failed := [result for result in reviewer.run(Filter()) if result.state == FAILED]:
        raise Refused(f"The model failed on {counted(len(failed), 'case')}: {failed[0].message}")


class Reviewer:
    def __init__(self, store: Store, who: Who, *, offline: bool = False, unattended: bool = False) -> None:
        self._store, self._who, self._offline, self._unattended = store, who, offline, unattended
        self._model = ModelCommand(store)
        self._calls = self._silences = 0
        self.notes: list[str] = []

    def run(self, wanted: Filter, only: str = "") -> Iterator[Result]:
        """A case that is named by `only` is put to the model even if it has asked about it before."""
        store = self._store
        self.notes += prepare(store, self._who, offline=self._offline)
        with ExitStack() as stack:
            try:
                stack.enter_context(locked(store, "auto", patience=0))
            except Unavailable as error:
                if isinstance(error.__context__, TimeoutError):
                    raise Conflict("Another `review --auto` is at work.", "Wait for it to end.") from None
                raise
            everything = self._waiting(Filter())
            self._ledger = Ledger(store, set(everything))
            chosen = self._named(only) if only else self._waiting(wanted) if any(wanted) else everything
            corrected = self._corrected()
            for name, subject in chosen.items():
                if self._silences >= _MOST_SILENCES:
                    self.notes.append(f"The model failed {_MOST_SILENCES} times in a row, so the rest waits.")
                    return
                if self._unattended and self._calls >= _MOST_IN_BACKGROUND:
                    return
                if self._unattended and self._ledger.is_resting(name):
                    yield Result(name, "", FAILED, self._ledger.last_failure(name))
                elif (only or name not in corrected) and self._still_waits(subject):
                    yield self._review(open_case(store, self._who.actor, subject), again=bool(only))

    def _waiting(self, wanted: Filter) -> dict[str, str | Draft]:
        drafts = {draft.id: draft for draft in settling.waiting_drafts(self._store, wanted)}
        return {**{item.id: item.id for item in pending(self._store, wanted).items}, **drafts}

    def _named(self, typed: str) -> dict[str, str | Draft]:
        subject: str | Draft | None = settling.find_draft(self._store, typed)
        if not subject:
            with open_cache(self._store) as cache:
                subject = find_submission(cache, typed).id
        name = subject.id if isinstance(subject, Draft) else subject
        if not self._still_waits(subject):
            raise Refused(f"{name[:SHORT_ID]} is already decided.", "`curate inbox` lists what waits.")
        return {name: subject}

    def _corrected(self) -> set[str]:
        """These are closed when their corrections are decided."""
        items = pending(self._store).items
        with open_cache(self._store) as cache:
            view = View(self._store, cache)
            return {row.id for item in items for row in known.corrected_by(view, item.submission, item.id)}

    def _still_waits(self, subject: str | Draft) -> bool:
        if isinstance(subject, Draft):
            return any(draft.id == subject.id for draft in settling.waiting_drafts(self._store))
        with open_cache(self._store) as cache:
            return find_submission(cache, subject).state == "pending"

    def _review(self, case: Case, again: bool) -> Result:
        result = Result(case.id, case.found.item.title, DECIDED, "")
        if not again and (question := self._ledger.open_question(case)):
            return Result(case.id, result.title, ASKED, question)
        self._require_no_review()
        try:
            reply = self._ask(case)
            self._require_no_review()
            if not self._still_waits(case.draft or case.id):
                return Result(case.id, result.title, LEFT, "Someone else decided it meanwhile.")
            self._apply(case, Planned(case, read_reply(reply)), result)
            self._ledger.settled(case.id)
        except Question as asked:
            result.state, result.message = ASKED, _shown(str(asked))
            self._ledger.asked(result.id, case.digest, result.message)
        except (Refused, Conflict) as error:
            if "lease" in error.details:
                raise
            result.state, result.message = FAILED, _shown(error.message)
            self._ledger.failed(result.id, result.message)
        return result

    def _require_no_review(self) -> None:
        """Unattended, it also yields to its own actor, whose review a decision would end."""
        actor, session = self._who
        lease.require_free(self._store, "" if self._unattended else actor, session)

    def _ask(self, case: Case) -> str:
        self._calls += 1
        try:
            reply = self._model.ask(prompt_for(case))
        except NoReply:
            self._silences += 1
            raise
        self._silences = 0
        return reply

    def _apply(self, case: Case, planned: Planned, result: Result) -> None:
        store, who = self._store, self._who
        result.actions, result.message = list(planned.actions), planned.reason
        submission = "" if case.draft else case.id
        if case.draft and planned.adds_claims:
            submission = settling.accept(store, who.actor, case.draft)
            if not submission:
                result.actions, result.message = ["known"], "Memory has these words already."
                return
            result.id = submission
        if steps := planned.steps(submission):
            with open_cache(store) as cache:
                checker = Checker(store, cache.register("alias"), prefer=".")
            require_evidence(decide(store, who, steps, dry_run=True, checker=checker), checker)
            if routine := planned.routine_steps(submission):
                for why in decide(store, who, routine, dry_run=True, checker=checker).left.values():
                    raise Question(f"{why} Should it be promoted? {result.title}")
            shown = {submission: case.found.seen}
            result.outcome = decide(store, who, steps, offline=self._offline, checker=checker, shown=shown)
        if case.draft and not submission:
            settling.decline(store, case.draft, planned.reason, planned.known_as)


def _shown(text: str) -> str:
    return shortened(one_line(mask(text[:10_000].encode(errors="replace").decode())), 600)
