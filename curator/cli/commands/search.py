import click

from curator.cli.common import curate_command, json_wanted
from curator.cli.searching import MOST_RESULTS, USUAL_LIMIT, answer
from curator.system.location import Store


# A query may well start with a dash: `curate search git add -A`.
@curate_command("search", context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("query", nargs=-1, required=True)
@click.option(
    "--limit",
    type=click.IntRange(1, MOST_RESULTS),
    default=USUAL_LIMIT,
    metavar="N",
    help=f"Default: {USUAL_LIMIT}.",
)
@click.option("--all", "include_retired", is_flag=True, help="Also superseded and archived claims.")
def command(store: Store, query: tuple[str, ...], limit: int, include_retired: bool) -> None:
    """Find claims, best first.

    Every project is searched, and the one you are in ranks first. A fact whose evidence does not hold in
    this checkout is shown as UNCONFIRMED. The query is plain words, with no operators.

    \b
    curate search pydantic version
    """
    click.echo(answer(store, " ".join(query), limit, include_retired, json_wanted()), nl=False)
