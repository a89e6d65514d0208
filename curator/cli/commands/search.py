import os

import click

from curator.cli.common import curate_command, json_wanted, result, say, warn
from curator.machine.location import Store
from curator.workflow.search import search


# A query may well start with a dash: `curate search git add -A`.
@curate_command("search", context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1, 10_000), default=10, metavar="N", help="Default: 10.")
@click.option("--all", "include_retired", is_flag=True, help="Also superseded and archived claims.")
def command(store: Store, query: tuple[str, ...], limit: int, include_retired: bool) -> None:
    """Find claims, best first.

    Every project is searched, and the one you are in ranks first. A fact whose evidence does not hold in
    this checkout is shown as UNCONFIRMED. The query is plain words, with no operators.

    \b
    curate search pydantic version
    """
    claims = search(
        store, " ".join(query), cwd=os.getcwd(), limit=limit, include_retired=include_retired, note=warn
    )
    if json_wanted():
        result([claim.as_json() for claim in claims])
    elif claims:
        from curator.cli.display import say_claims

        say_claims(claims)
    else:
        say(
            "No claim matches." + ("" if include_retired else " With --all, retired claims are searched too.")
        )
