import sys

import click

from curator.cli.common import curate_command, json_wanted, result
from curator.cli.terminal import warn
from curator.system.location import Store


@curate_command("exec", context_settings={"allow_interspersed_args": False})
@click.argument(
    "arguments", nargs=-1, required=True, type=click.UNPROCESSED, metavar="-- COMMAND [ARGUMENT]..."
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, 1e7),
    default=3600,
    metavar="SECONDS",
    help="Stop the command after this long, and exit 124. Default: 3600; 0 for no limit.",
)
@click.option(
    "--keep-env",
    multiple=True,
    metavar="NAME",
    help="Pass this credential on. Repeat it, or give a list or a pattern: 'GH_TOKEN,AWS_*'.",
)
def command(store: Store, arguments: tuple[str, ...], timeout: float, keep_env: tuple[str, ...]) -> None:
    """Run an agent that has no hooks, and check what it says.

    Output and exit status pass through. Credentials are dropped from the environment, standard output is
    checked against the speech rules, and a masked log is kept. In blocking mode, a command that succeeds
    but breaks a rule with `on_hit: block` gives exit status 1. With --json, the output is masked and
    returned in the JSON value instead.

    \b
    curate exec --keep-env OPENAI_API_KEY -- aider --message "Fix the cart"
    """
    from curator.hooks.wrapper.run import run_wrapped

    kept = [name.strip() for names in keep_env for name in names.split(",")]
    streams = None if json_wanted() else (sys.stdout.buffer, sys.stderr.buffer)
    outcome = run_wrapped(store, list(arguments), seconds=timeout, kept=kept, streams=streams)
    result(outcome._asdict())
    if outcome.notes and not json_wanted():
        warn("\n".join(note if note.startswith("- ") else f"curate: {note}" for note in outcome.notes))
    click.get_current_context().exit(outcome.exit_code)
