"""SessionStart and SubagentStart: the claims that every session needs, and the questions for the user."""

from curator.agents.adapter import Reply
from curator.hooks import context
from curator.hooks.context import Showing
from curator.hooks.event import Event
from curator.model.agent_lines import as_data, claim_line, memory_block, size
from curator.model.claim import SHORT_ID
from curator.model.text import counted
from curator.reader import PINNED, STANDING, Pinned
from curator.reports.attention import needs_attention, notices
from curator.system.files import read_state, write_memo

_HEADING = "Reviewed notes from shared memory, for this project, host and user."
_LEFT_OUT = "{} of {} shown. `curate search WORDS` finds the rest."
_CROWDED = "curate: the tier 1 claims do not all fit. Raise `curate config session_budget`, or keep fewer."
_LARGEST_BUDGET = 8500  # Bytes. Agents take 10,000, and the event's other handlers need some.
_ROTATION = "rotation.json"
_TOLD = "told.json"
_MOST_NOTICES = 3
_QUESTION = "curate has a question about {id}: {question}\nSettle it with `curate review --as owner {id}`."
_QUESTIONS_WAIT = (
    "The model curator has {} for the user, in `curate inbox`. Mention it once; do not answer for them."
)


def show_pinned(event: Event) -> Reply | None:
    """Shows tier 1, then standing preferences and decisions, within a budget."""
    event.learn_checkout()
    if event.sent.source in ("startup", "clear", "compact"):
        context.forget(event)
    budget = min(event.settings["session_budget"], _LARGEST_BUDGET)
    attention = ""
    is_main = event.name == "SessionStart"  # A subagent has its task, and cannot tell the user.
    if is_main:
        context.remove_old_sessions(event)
        attention = as_data(needs_attention(event.reader))
    if budget <= 0:
        return None

    pinned, standing = event.reader.pinned(PINNED), event.reader.pinned(STANDING)
    total = pinned.size + standing.size
    budget -= size(attention) + size(_LEFT_OUT.format(total, total))
    showing = Showing(context.Shown(event), budget, _HEADING)
    if event.sent.source == "resume" and showing.shown:
        _update(showing, [pinned, standing])
        return showing.reply(attention)
    _fill(event, showing, pinned)
    crowded = showing.count < pinned.size
    if not crowded:
        _fill(event, showing, standing)
    reply = showing.reply(_LEFT_OUT.format(showing.count, total) if showing.count < total else "", attention)
    if reply and crowded and is_main:
        reply.notice = _CROWDED
    return reply


def _fill(event: Event, showing: Showing, group: Pinned) -> None:
    """Add claims until one does not fit. The next session starts with that one."""
    path, name = event.store.machine.path(_ROTATION), f"tier {group.tier} {event.reader.project}"
    rotation = read_state(path) if group.size else {}
    passed = start = str(rotation.get(name, ""))
    for page in group.pages(start):
        for claim in page:
            # A claim that is too long even as the first must not hold up the others for good.
            if showing.add(claim) or passed == start:
                passed = claim.id
                continue
            if not event.probe:
                write_memo(path, rotation | {name: passed})
            return


def _update(showing: Showing, groups: list[Pinned]) -> None:
    """Gives a resumed session what is new or changed in the groups that are small enough to show in full.

    It still has its share of the rotation, and another would pile up on it.
    """
    room = showing.room
    for group in groups:
        claims = []
        for page in group.pages():
            claims += page
            room -= sum(size(claim_line(claim)) for claim in page)
            if room < 0:
                return
        for claim in claims:
            showing.add(claim)


def tell_the_person(event: Event) -> Reply | None:
    """Gives the notices, which the agent does not see."""
    new = _not_yet_told(event, notices(event.reader))
    return Reply(notice="\n".join(f"curate: {as_data(text)}" for text in new))


def _not_yet_told(event: Event, texts: dict[str, str]) -> list[str]:
    """The first few texts whose names are new. From now on they count as told."""
    told = read_state(path := event.store.machine.path(_TOLD))
    new = dict([each for each in texts.items() if each[0] not in told and not event.probe][:_MOST_NOTICES])
    if new:
        write_memo(path, told | dict.fromkeys(new, True))
    return list(new.values())


def ask_questions(event: Event) -> Reply | None:
    """Asks each of the model curator's questions once. Only the user sees it: its source is unreviewed."""
    from curator.curation.questions import questions

    waiting = {
        subject: _QUESTION.format(id=subject[:SHORT_ID], question=question)
        for subject, question in questions(event.store).items()
        if _waits(event, subject)
    }
    if not (asked := _not_yet_told(event, waiting)):
        return None
    context = memory_block([_QUESTIONS_WAIT.format(counted(len(asked), "question"))])
    return Reply(context=context, notice="\n".join(asked))


def _waits(event: Event, subject: str) -> bool:
    if states := {cache.submission_state(subject) for cache in event.reader.caches} - {None}:
        return "pending" in states
    from curator.submit.drafts_file import read_drafts

    draft = read_drafts(event.store).get(subject)
    return draft is not None and draft.count > draft.settled_count
