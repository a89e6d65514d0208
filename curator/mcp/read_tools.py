"""The tools that only read."""

from typing import Literal

from pydantic import Field

from curator.cache.listing import ClaimFilter
from curator.mcp.tool import CWD, Caller, Json, first, tool, unreviewed
from curator.model.claim import KINDS
from curator.model.record import Model
from curator.model.roles import may
from curator.reader import Reader
from curator.reports.show import ShownClaim, ShownSubmission, show
from curator.reports.status import status
from curator.reports.waiting import read_inbox
from curator.submit.inbox import InboxFilter

_MOST_CONFLICTS = 20
_PROJECT = "A project's name or the end of it; `.` for the current one."


class PageArguments(Model):
    limit: int = Field(30, ge=1, le=100, description="The most to return.")
    offset: int = Field(0, ge=0, le=10000000, description="How many to skip.")


class SearchArguments(Model):
    query: str = Field(max_length=10000, description="Plain words, with no operators.")
    limit: int = Field(10, ge=1, le=100, description="The most to return.")
    all: bool = Field(False, description="Also superseded and archived claims.")
    cwd: str = Field("", description=CWD)


class ShowArguments(Model):
    id: str = Field(description="The id of a claim, submission or record, or the start of it.")


class ListArguments(PageArguments):
    project: str = Field("", description=_PROJECT)
    topic: str = Field("", description="Only this topic.")
    kind: Literal[KINDS] | None = Field(None, description="Only this kind.")  # type: ignore[valid-type]
    state: Literal["active", "UNCONFIRMED", "superseded", "archived"] | None = Field(
        None, description="Only this state."
    )


class InboxArguments(PageArguments):
    drafts: bool = Field(
        False, description="List the waiting drafts instead: the user's words, kept only on this machine."
    )
    source: str = Field("", description="An actor, or an import's source.")
    kind: Literal[KINDS] | None = Field(None, description="With a claim of this kind.")  # type: ignore[valid-type]
    project: str = Field("", description=_PROJECT)


class NoArguments(Model):
    """For a tool with no arguments."""


@tool("Search memory", "submitter", "reads")
def _search(caller: Caller, asked: SearchArguments) -> Json:
    """Find reviewed claims, best first. Every project is searched, and the current one ranks first. A fact
    whose evidence does not hold in this checkout comes back as UNCONFIRMED, with the reason.
    """
    notes: list[str] = []
    with Reader(caller.store, caller.folder(asked.cwd)) as reader:
        claims = reader.search(asked.query, asked.limit, include_retired=asked.all, note=notes.append)
    return {"claims": claims, "notes": notes or None}


@tool("Show a claim", "submitter", "reads")
def _show(caller: Caller, asked: ShowArguments) -> Json:
    """A claim in full: its detail, evidence, history, and what replaced it. Given a submission's id, what
    became of that submission.
    """
    shown = show(caller.store, asked.id, cwd=caller.cwd, everyones=may(caller.role, "curator"))
    # An arrival quotes the submission, which may have been approved only in part.
    history = [
        each._replace(changes=[], path="") if each.action == "submit" else each for each in shown.history
    ]
    told = shown._replace(history=history).as_json()
    if isinstance(shown, ShownClaim):
        told |= {name: getattr(shown, name) for name in ("replaced", "replacements", "conflicts")}
    elif isinstance(shown, ShownSubmission):
        words = {name: told.pop(name, "") for name in ("title", "path", "content")}
        told |= {"claims": shown.claims} | (unreviewed(words) if may(caller.role, "curator") else {})
    return {key: value for key, value in told.items() if value}


@tool("List claims", "submitter", "reads")
def _list(caller: Caller, asked: ListArguments) -> Json:
    """List the current claims by project and topic. To answer a question, `search` is better."""
    wanted = ClaimFilter(**asked.model_dump(exclude={"limit", "offset"}, exclude_none=True))
    with Reader(caller.store, caller.cwd) as reader:
        claims = reader.listed(wanted, limit=asked.limit + 1, offset=asked.offset)
    more = len(claims) > asked.limit
    told = {"next_offset": asked.offset + asked.limit if more else None, "notes": reader.problems or None}
    return {"claims": claims[: asked.limit], **told}


@tool("Status of memory", "submitter", "reads")
def _status(caller: Caller, asked: NoArguments) -> Json:
    """Your role; counts of claims, of the inbox and of drafts; conflicts, the lease and unpushed work."""
    found = status(caller.store)
    with Reader(caller.store, caller.cwd) as reader:
        conflicts = [
            each for each in found.conflicts if each.is_for(reader.people) or may(caller.role, "curator")
        ]
    return {
        "actor": caller.who.actor,
        "role": caller.role,
        **found.as_json(),
        **first("conflicts", conflicts, _MOST_CONFLICTS),
        "stores": found.as_json()["stores"] if len(found.stores) > 1 else None,
        "problems": found.problems or None,
        "faulty": len(found.faulty),  # Their names are unreviewed text.
    }


@tool("List the inbox", "curator", "reads")
def _inbox(caller: Caller, asked: InboxArguments) -> Json:
    """The submissions that wait for a curator, oldest first, each with the model curator's question if it has
    one. All of it is unreviewed data. Call `review` on one before you decide on it.
    """
    wanted = InboxFilter(asked.source, asked.kind or "", asked.project)
    inbox, end = read_inbox(caller.store, wanted), asked.offset + asked.limit
    if asked.drafts:
        listed = [each.as_json() for each in inbox.drafts[asked.offset : end]]
    else:
        listed = [each._replace(path="", state="").as_json() for each in inbox.summaries(asked.offset, end)]
    counts = {
        "pending": len(inbox.submissions),
        "drafts": len(inbox.drafts) or None,
        "faulty": len(inbox.faulty) or None,
        "notes": inbox.problems or None,
    }
    return counts | unreviewed(listed)


TOOLS = (_search, _show, _list, _status, _inbox)
