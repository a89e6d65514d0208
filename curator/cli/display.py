"""Claims, events and conflicts as text for a terminal."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

import click

from curator.cli.common import json_wanted, say
from curator.cli.terminal import claims_as_text
from curator.model.claim import SHORT_ID, Claim
from curator.model.text import counted, one_line

_SPANS = ((86400, "day"), (3600, "hour"), (60, "minute"))


def say_claims(claims: Iterable[Claim], indent: str = "") -> None:
    if not json_wanted():
        click.echo(claims_as_text(claims, indent), nl=False)


def say_event(event: Mapping[str, Any], *, with_text: bool = True, indent: str = "") -> None:
    person = f" ({event['person']})" if event["person"] and not with_text else ""
    where = f" on {event['host']}" if event["host"] else ""
    deed = one_line(f"{event['action']} by {event['actor']}{where}{person}")
    say(f"{indent}{event['id'][:SHORT_ID]}  {moment(event['at'])}  {deed}", bold=True)
    for change in event["changes"]:
        say(
            f"{indent}  {change['headline']}"
            + (f": {change['text']}" if with_text and change["text"] else "")
        )
        for detail in change["details"]:
            if not with_text or detail.startswith(("Reason", "Verified")):
                say(f"{indent}    {detail}", dim=True)


def say_conflicts(conflicts: list[dict[str, Any]]) -> None:
    for conflict in conflicts:
        say(f"\nConflict: {conflict['description']}", fg="red")
        for fields in conflict["claims"]:
            side = Claim(**fields)
            say(
                f"  {side.short_id}  {side.text}  "
                f"({side.decided_by} on {side.decided_on}, {moment(side.decided_at)})"
            )
        say(f"  {_way_out(conflict)}", dim=True)


def _way_out(conflict: Mapping[str, Any]) -> str:
    kind, _, name = conflict["name"].partition(":")
    if not conflict["claims"]:
        return f"Set it again with `curate {'actor' if kind == 'role' else kind}`."
    keep = "Keep a side with `curate resolve --as ACTOR ID`"
    if kind == "submission" and "rejected" in conflict["description"]:
        return f"{keep}; the id {name[:SHORT_ID]} keeps the rejection."
    return f"{keep}, choosing with --kind, --topic, --key or --scope." if kind == "content" else f"{keep}."


def moment(timestamp: str) -> str:
    return f"{timestamp[:10]} {timestamp[11:16]} UTC"


def age(then: str | float) -> str:
    seconds = time.time() - (datetime.fromisoformat(then).timestamp() if isinstance(then, str) else then)
    return next(
        (f"{counted(int(seconds // span), unit)} ago" for span, unit in _SPANS if seconds >= span), "just now"
    )
