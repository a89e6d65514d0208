from typing import Any

import click

from curator.cache.listing import list_claims
from curator.cli.common import COUNT, curate_command, json_wanted, result_list, say
from curator.cli.deciding import KINDS
from curator.cli.display import say_claims
from curator.system.location import Store


@curate_command("list")
@click.option("--all", "include_retired", is_flag=True, help="Also superseded and archived claims.")
@click.option("--as-of", metavar="WHEN", help="As memory was at a date, a time or a commit.")
@click.option("--state", type=click.Choice(["active", "unconfirmed", "superseded", "archived"], False))
@click.option("--kind", type=click.Choice(KINDS))
@click.option("--topic", metavar="NAME")
@click.option("--project", metavar="NAME", help="A checkout, or the end of a project's name.")
@click.option("--limit", type=COUNT, metavar="N")
def command(store: Store, **options: Any) -> None:
    """List the current claims of all projects.

    \b
    curate list --project . --state unconfirmed
    curate list --as-of 2026-07-26
    """
    given = {name: value for name, value in options.items() if value}
    claims = list_claims(store, cwd=".", **given)
    if json_wanted():
        result_list(claim.as_json() for claim in claims)
    elif claims:
        say_claims(claims)
    else:
        say("No claim matches." if given else "There are no current claims. `curate submit` proposes one.")
