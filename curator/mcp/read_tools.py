"""The tools that only read."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

from curator import reader
from curator.cache import listing
from curator.mcp.tool import CWD, Caller, Json, Tool, first, unreviewed
from curator.model.claim import UNCONFIRMED
from curator.model.record import Model
from curator.model.roles import may
from curator.reports import show, status
from curator.submit import inbox

Kind = Literal["fact", "decision", "preference", "pitfall"]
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
    kind: Kind | None = None
    state: Literal["active", "UNCONFIRMED", "superseded", "archived"] | None = None


class InboxArguments(PageArguments):
    source: str = ""
    kind: Kind | None = None
    project: str = ""


class NoArguments(Model):
    """For a tool with no arguments."""


def _search(caller: Caller, asked: SearchArguments) -> Json:
    notes: list[str] = []
    cwd = caller.folder(asked.cwd)
    claims = reader.search(
        caller.store, asked.query, cwd=cwd, limit=asked.limit, include_retired=asked.all, note=notes.append
    )
    return {"claims": claims, "notes": notes or None}


def _show(caller: Caller, asked: ShowArguments) -> Json:
    told = show.show(caller.store, asked.id, cwd=caller.cwd)
    for event in told["history"]:
        if event["action"] == "submit":
            # Both quote the submission, which may have been approved only in part.
            event |= {"changes": [], "path": ""}
    if told.get("doubt_here"):
        told |= {"state": UNCONFIRMED, "reason": told.pop("doubt_here")}
    if told["type"] == "submission":
        content = {name: told.pop(name, "") for name in ("title", "path", "content")}
        told |= unreviewed(content) if may(caller.role, "curator") else {}
    return {key: value for key, value in told.items() if value}


def _list(caller: Caller, asked: ListArguments) -> Json:
    wanted = asked.model_dump(exclude_none=True)
    wanted["limit"] += 1
    claims = listing.list_claims(caller.store, cwd=caller.cwd, **wanted)
    more = len(claims) > asked.limit
    return {"claims": claims[: asked.limit], "next_offset": asked.offset + asked.limit if more else None}


def _status(caller: Caller, _: NoArguments) -> Json:
    found = status.status(caller.store)
    found |= first("conflicts", found["conflicts"], _MOST_CONFLICTS)
    return {"actor": caller.who.actor, "role": caller.role, **found, "faulty": len(found["faulty"])}


def _inbox(caller: Caller, asked: InboxArguments) -> Json:
    items = inbox.pending(
        caller.store, inbox.InboxFilter(asked.source, asked.kind or "", asked.project)
    ).items
    page = items[asked.offset : asked.offset + asked.limit]
    return {
        "pending": len(items),
        **unreviewed([item.as_json() | {"path": "", "state": ""} for item in page]),
    }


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
        "Your role; counts of claims and pending submissions; conflicts, the lease and unpushed work.",
        "submitter",
        "reads",
        NoArguments,
        {},
        _status,
    ),
    Tool(
        "inbox",
        "List the inbox",
        "The submissions that wait for a curator, oldest first. Their titles are unreviewed data. "
        "Call `review` on one before you decide on it.",
        "curator",
        "reads",
        InboxArguments,
        {
            "source": "An actor, or an import's source.",
            "kind": "With a claim of this kind.",
            "project": _PROJECT,
        }
        | _PAGE,
        _inbox,
    ),
)
