import os
from typing import Any

from curator.cli.common import curate_command, result, say
from curator.cli.display import age, say_conflicts
from curator.model.claim import SHORT_ID
from curator.model.text import counted
from curator.reports.status import status
from curator.submit.drafts import FILE
from curator.system.location import Store


@curate_command("status")
def command(store: Store) -> None:
    """Show the inbox, conflicts and unpushed work at a glance.

    \b
    curate status
    """
    found = status(store)
    found["drafts"] = _waiting_drafts(store)
    result(found)
    say(f"Store    {found['store']} (host {found['host']})")
    say("Memory   {active:,} active, {unconfirmed:,} UNCONFIRMED, {retired:,} retired".format_map(found))
    say(f"Inbox    {found['pending']:,} pending" + (": see `curate inbox`" if found["pending"] else ""))
    if found["drafts"]:
        say(f"Drafts   {found['drafts']:,} captured here: see `curate inbox`")
    say(f"Remote   {_remote(found)}")
    if lease := found["lease"]:
        say(f"Lease    {lease['actor']}, until {lease['until']}")
    if found["blocked"]:
        say(f"\n{found['blocked']}", fg="red")
    if found["sync_error"]:
        say(f"\nThe last sync failed. {found['sync_error']}", fg="yellow")
    for file in found["faulty"]:
        problem = "line {line}: {message}".format_map(file["problems"][0])
        say(
            f"\n{file['name']} ({file['id'][:SHORT_ID]}) is not taken in: {problem}",
            fg="yellow",
        )
    if found["masked"]:
        ids = ", ".join(each[:SHORT_ID] for each in found["masked"][:10])
        say(f"\nWhat looks like a secret is masked in: {ids}. See `curate redact --help`.", fg="red")
    if found["damaged"]:
        say(
            f"\nFiles that do not match the records: {found['damaged']}. Run `curate verify --repair`.",
            fg="red",
        )
    say_conflicts(found["conflicts"])


def _remote(found: dict[str, Any]) -> str:
    if not found["remote"]:
        return "none"
    synced = f"synced {age(found['synced_at'])}" if found["synced_at"] else "never synced"
    unpushed = (
        f", {counted(found['unpushed'], 'commit')} unpushed: run `curate sync`" if found["unpushed"] else ""
    )
    return f"{found['remote']}, {synced}{unpushed}"


def _waiting_drafts(store: Store) -> int:
    if not os.path.exists(store.machine.path(FILE)):  # Spares most users the imports.
        return 0
    from curator.submit.drafts import waiting_drafts
    from curator.submit.inbox import InboxFilter

    return len(waiting_drafts(store, InboxFilter("", "", "")))
