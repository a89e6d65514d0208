from typing import Any

import click

from curator.cli.common import COUNT, curate_command, json_wanted, result, say
from curator.cli.display import say_event
from curator.system.location import Store

_SCREENFUL = 30


@curate_command("log")
@click.argument("about", required=False, metavar="[CLAIM]")
@click.option("--claim", metavar="CLAIM", help="The same as the argument.")
@click.option("--actor", metavar="ACTOR")
@click.option("--host", metavar="NAME")
@click.option("--since", metavar="WHEN", help="After this date, time or commit.")
@click.option("--until", metavar="WHEN", help="Up to this date, time or commit.")
@click.option("--limit", type=COUNT, metavar="N", help=f"Default: all, or {_SCREENFUL} with no filter.")
def command(store: Store, about: str | None, **options: Any) -> None:
    """Show submissions and decisions, newest first.

    WHEN is 2026-07-26, 2026-07-26T14:30 (UTC unless it has an offset), 7d for days ago, or a commit.

    \b
    curate log --since 7d --host laptop
    curate log 91c0d4
    """
    from curator.reports.log import log

    given = {name: value for name, value in [("claim", about), *options.items()] if value}
    is_cut = not (given or json_wanted())
    events = [event.as_json() for event in log(store, **({"limit": _SCREENFUL} if is_cut else given))]
    result(events)
    for event in events:
        say_event(event)
    if not events:
        say("Nothing matches.")
    elif is_cut and len(events) == _SCREENFUL:
        say("\n--limit or --since shows more.", dim=True)
