"""The tools that ask the person. The answer is the owner's decision, and never passes through the model."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from pydantic import Field

from curator.cache.open import open_cache
from curator.curation.decide import Outcome, decide
from curator.curation.meanwhile import as_they_stand
from curator.curation.review import Review, end_review, examine, prepare
from curator.errors import CurateError
from curator.mcp.pages import MOST_PAGES, pages
from curator.mcp.submit_tool import SubmitArguments, submitted
from curator.mcp.tool import NOTES, Asking, Caller, Json, Question, tool
from curator.model.plan import Promote, Reject, Remember, Step, Who
from curator.model.record import Model
from curator.model.roles import OWNER
from curator.reports.attention import placed
from curator.submit.inbox import pending

_YES, _NO, _ = _CHOICES = ("Yes", "No, reject it", "Leave it for later")
_REASON = "The owner said no in a conversation."


class WalkArguments(Model):
    offset: int = Field(0, ge=0)


@tool("submitter", "decides")
def _remember(caller: Caller, asked: SubmitArguments) -> Asking[Json]:
    """Submits first, so that the claims wait in the inbox whatever becomes of the question."""
    claims = [{"kind": "decision"} | claim for claim in asked.claims]
    told = submitted(caller, asked.model_copy(update={"claims": claims}))
    for part in filter(None, [told, told["personal_part"]]):
        found, decide_as_seen = _look_at(caller, part["id"])
        part["note"] = f"{NOTES['pending']} {found.obstacle or ''}".strip()
        shown = pages(found, caller.store.machine.person)
        if (yield from _ask(caller, found, shown, {"type": "boolean"}, yes=True)) is True:
            try:
                done = decide_as_seen([Remember(submission=found.item.id)])
                part["claims"] = [claim for claim in done.claims if claim.is_current]
                part |= {"state": "promoted", "note": " ".join([NOTES["promoted"], *done.notes])}
            except CurateError as error:
                part["note"] = f"{NOTES['refused']} {error}"
    return told


@tool("submitter", "decides")
def _ask_about_inbox(caller: Caller, asked: WalkArguments) -> Asking[Json]:
    """Tells the agent only counts: even an error may quote a submission."""
    end_review(caller.store, caller.who)
    prepare(caller.store, Who(OWNER))
    done, room = Counter[str](), MOST_PAGES
    items = pending(caller.store).items
    for at, item in enumerate(items[asked.offset :], asked.offset):
        found, decide_as_seen = _look_at(caller, item.id)
        shown = pages(found, caller.store.machine.person, ("From", f"{item.row.actor} on {item.row.host}"))
        if (room := room - len(shown)) < 0:
            waiting_ids = {each.id for each in pending(caller.store).items}
            return {**done, "next_offset": sum(each.id in waiting_ids for each in items[:at])}
        answer = yield from _ask(caller, found, shown, {"type": "string", "enum": _CHOICES}, yes=_YES)
        if shown and answer not in _CHOICES:
            break
        with suppress(CurateError):
            if answer == _YES:
                done["promoted"] += bool(decide_as_seen([Promote(submission=item.id)]).records)
            elif answer == _NO:
                done["rejected"] += bool(decide_as_seen([Reject(submission=item.id, reason=_REASON)]).records)
    waiting = len(pending(caller.store).items)
    return {**done, "pending": waiting, "note": NOTES["inbox"] if waiting else ""}


def _ask(caller: Caller, found: Review, shown: list[str], field: Json, yes: object) -> Asking[object]:
    """Shows page after page while the answer is `yes`. Returns the last answer, or None if there is none."""
    answer, store = None, caller.store.named(found.item.store)
    for number, page in enumerate(shown if caller.can_ask else [], 1):
        # The deciding field has no default, so a client that accepts by itself has nothing to send.
        turning = {"title": f"Read on {number}/{len(shown)}", "default": yes} if number < len(shown) else {}
        field_here = field | {"title": "Remember", "description": placed(store.name, store.readers)} | turning
        form = {"type": "object", "properties": {"answer": field_here}, "required": ["answer"]}
        answer = yield Question(message=page, requested_schema=form)
        if answer != yes:
            break
    return answer


def _look_at(caller: Caller, submission: str) -> tuple[Review, Callable[[list[Step]], Outcome]]:
    """The submission as it stands, and a `decide` that refuses once that has changed."""
    end_review(store := caller.store, caller.who)  # The agent's own lease must not stand in the way.
    found = examine(store, Who(OWNER), submission)
    touched = [submission, *found.corrects, *(found.promotion.before if found.promotion else ())]
    with open_cache(store.named(found.item.store)) as cache:
        saw = as_they_stand(cache, touched)
    return found, partial(decide, store, Who(OWNER), saw=saw, shown={submission: found.seen})


TOOLS = (_remember, _ask_about_inbox)
