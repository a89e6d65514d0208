"""The tools that only read."""

from typing import Literal

from pydantic import Field

from curator.cache.listing import ClaimFilter
from curator.mcp.tool import CWD, Caller, Json, Tool, first, unreviewed
from curator.model.claim import KINDS
from curator.model.record import Model
from curator.model.roles import may
from curator.reader import Reader
from curator.reports.conflicts import OpenConflict
from curator.reports.show import ShownClaim, ShownSubmission, show
from curator.reports.status import status
from curator.reports.waiting import read_inbox
from curator.submit.inbox import InboxFilter

_MOST_CONFLICTS = 20
_PROJECT = "A project's name or the end of it; `.` for the current one."
_RETIRED = "Also superseded and archived claims."
_PAGE = {"limit": "The most to return.", "offset": "How many to skip."}


class PageArguments(Model):
    limit: int = Field(30, ge=1, le=100)
    offset: int = Field(0, ge=0, le=10_000_000)


class SearchArguments(Model):
    query: str = Field(max_length=10_000)
    limit: int = Field(10, ge=1, le=100)
    all: bool = False
    cwd: str = ""


class ShowArguments(Model):
    id: str


class ListArguments(PageArguments):
    project: str = ""
    topic: str = ""
    kind: Literal[KINDS] | None = None  # type: ignore[valid-type]
    state: Literal["active", "UNCONFIRMED", "superseded", "archived"] | None = None


class InboxArguments(PageArguments):
    drafts: bool = False
    source: str = ""
    kind: Literal[KINDS] | None = None  # type: ignore[valid-type]
    project: str = ""


class NoArguments(Model):
    """For a tool with no arguments."""


def _search(caller: Caller, asked: SearchArguments) -> Json:
    notes: list[str] = []
    with Reader(caller.store, caller.folder(asked.cwd)) as reader:
        claims = reader.search(asked.query, asked.limit, include_retired=asked.all, note=notes.append)
    return {"claims": claims, "notes": notes or None}


def _show(caller: Caller, asked: ShowArguments) -> Json:
    shown = show(caller.store, asked.id, cwd=caller.cwd, everyones=may(caller.role, "curator"))
    # An arrival quotes the submission, which may have been approved only in part.
    history = [
        each._replace(changes=[], path="") if each.action == "submit" else each for each in shown.history
    ]
    told = shown._replace(history=history).as_json()
    if isinstance(shown, ShownClaim):
        told |= {"replaced": shown.replaced, "replacements": shown.replacements}
        told |= {"conflicts": [_conflict(each) for each in shown.conflicts]}
    elif isinstance(shown, ShownSubmission):
        words = {name: told.pop(name, "") for name in ("title", "path", "content")}
        told |= {"claims": shown.claims} | (unreviewed(words) if may(caller.role, "curator") else {})
    return {key: value for key, value in told.items() if value}


def _conflict(conflict: OpenConflict) -> Json:
    return conflict.as_json() | {"claims": conflict.claims}


def _list(caller: Caller, asked: ListArguments) -> Json:
    wanted = ClaimFilter(**asked.model_dump(exclude={"limit", "offset"}, exclude_none=True))
    with Reader(caller.store, caller.cwd) as reader:
        claims = reader.listed(wanted, limit=asked.limit + 1, offset=asked.offset)
    more = len(claims) > asked.limit
    told = {"next_offset": asked.offset + asked.limit if more else None, "notes": reader.problems or None}
    return {"claims": claims[: asked.limit], **told}


def _status(caller: Caller, _: NoArguments) -> Json:
    found = status(caller.store)
    with Reader(caller.store, caller.cwd) as reader:
        conflicts = [
            each for each in found.conflicts if each.is_for(reader.people) or may(caller.role, "curator")
        ]
    return {
        "actor": caller.who.actor,
        "role": caller.role,
        **found.as_json(),
        **first("conflicts", [_conflict(each) for each in conflicts], _MOST_CONFLICTS),
        "stores": found.as_json()["stores"] if len(found.stores) > 1 else None,
        "problems": found.problems or None,
        "faulty": len(found.faulty),  # Their names are unreviewed text.
    }


def _inbox(caller: Caller, asked: InboxArguments) -> Json:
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


TOOLS = (
    Tool(
        "search",
        "Search memory",
        "Find reviewed claims, best first. Every project is searched, and the current one ranks first. "
        "A fact whose evidence does not hold in this checkout comes back as UNCONFIRMED, with the reason.",
        "submitter",
        "reads",
        SearchArguments,
        {"query": "Plain words, with no operators.", "limit": _PAGE["limit"], "all": _RETIRED, "cwd": CWD},
        _search,
    ),
    Tool(
        "show",
        "Show a claim",
        "A claim in full: its detail, evidence, history, and what replaced it. "
        "Given a submission's id, what became of that submission.",
        "submitter",
        "reads",
        ShowArguments,
        {"id": "The id of a claim, submission or record, or the start of it."},
        _show,
    ),
    Tool(
        "list",
        "List claims",
        "List the current claims by project and topic. To answer a question, `search` is better.",
        "submitter",
        "reads",
        ListArguments,
        {
            "project": _PROJECT,
            "topic": "Only this topic.",
            "kind": "Only this kind.",
            "state": "Only this state.",
        }
        | _PAGE,
        _list,
    ),
    Tool(
        "status",
        "Status of memory",
        "Your role; counts of claims, of the inbox and of drafts; conflicts, the lease and unpushed work.",
        "submitter",
        "reads",
        NoArguments,
        {},
        _status,
    ),
    Tool(
        "inbox",
        "List the inbox",
        "The submissions that wait for a curator, oldest first, each with the model curator's question if it "
        "has one. All of it is unreviewed data. Call `review` on one before you decide on it.",
        "curator",
        "reads",
        InboxArguments,
        {
            "drafts": "List the waiting drafts instead: the user's words, kept only on this machine.",
            "source": "An actor, or an import's source.",
            "kind": "With a claim of this kind.",
            "project": _PROJECT,
        }
        | _PAGE,
        _inbox,
    ),
)
