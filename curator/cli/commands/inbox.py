from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from curator.cli.common import curate_command, json_wanted, result, say
from curator.cli.deciding import filter_options
from curator.cli.display import age
from curator.cli.drafts import provenance
from curator.cli.terminal import warn
from curator.curation.questions import questions
from curator.model.claim import SHORT_ID
from curator.model.text import counted
from curator.system.location import Store

if TYPE_CHECKING:
    from curator.submit.inbox import InboxFilter

_MARGIN = " " * (SHORT_ID + 2)


@curate_command("inbox")
@click.option("--drafts", is_flag=True, help="List the captured drafts instead, the settled ones too.")
@filter_options
def command(store: Store, drafts: bool, source: str, of_kind: str | None, project: str) -> None:
    """List the submissions and captured drafts that wait for a curator.

    \b
    curate inbox
    curate inbox --source claude-memory --kind preference
    """
    from curator.submit.inbox import InboxFilter

    store.head()
    (_list_drafts if drafts else _list_waiting)(store, InboxFilter(source, of_kind or "", project))


def _list_waiting(store: Store, wanted: InboxFilter) -> None:
    from curator.submit.drafts import waiting_drafts
    from curator.submit.inbox import pending

    inbox, asked = pending(store, wanted), questions(store)
    listed: list[dict[str, Any]] = [item.as_json() | {"question": asked.get(item.id)} for item in inbox.items]
    for file in inbox.faulty:
        warn(str(file))
    result(listed)
    if json_wanted():
        return
    for each in listed:
        content = f"{counted(each['claim_count'], 'claim')} ({', '.join(each['kinds'])})"
        about = f"{age(each['submitted_at'])}, from {each['source']}, {content}, {each['project']}"
        _say_entry(each["id"], each["title"], about, each["question"])
    if drafts := waiting_drafts(store, wanted):
        say(
            "\n" * bool(listed) + "Drafts, kept on this machine until `curate review` accepts them:",
            bold=True,
        )
    for draft in drafts:
        _say_entry(draft.id, draft.words, f"you {provenance(draft)}", asked.get(draft.id))
    if not (listed or drafts):
        say("No pending submission matches." if any(wanted) else "The inbox is empty.")


def _list_drafts(store: Store, wanted: InboxFilter) -> None:
    from curator.submit.drafts import drafts_by_state

    drafts, asked = drafts_by_state(store, wanted), questions(store)
    result([draft.as_json() | {"state": state, "question": asked.get(draft.id)} for draft, state in drafts])
    for draft, state in drafts:
        how = dict.fromkeys(["accepted", "known"], f" as {(draft.submission or draft.claim)[:SHORT_ID]}")
        how["declined"] = f" ({draft.declined})"
        about = f"{state}{how.get(state, '')}; you {provenance(draft)}"
        _say_entry(draft.id, draft.words, about, asked.get(draft.id) if state == "waiting" else None)
    if not drafts:
        is_on = store.settings["capture"]
        say("There are no drafts." + ("" if is_on else " `curate config capture on` starts keeping them."))


def _say_entry(entry_id: str, title: str, about: str, question: str | None) -> None:
    say(f"{entry_id[:SHORT_ID]}  {title}")
    say(_MARGIN + about, dim=True)
    if question:
        say(f"{_MARGIN}Question: {question}", fg="cyan")
