import click

from curator.cli.common import curate_command
from curator.cli.completing import pending_ids
from curator.cli.deciding import Decider, decision_options


@curate_command("reject")
@decision_options
@click.argument("submissions", nargs=-1, required=True, metavar="ID...", shell_complete=pending_ids)
@click.option("--reason", required=True, metavar="TEXT", help="Why, for the record.")
def command(decider: Decider, submissions: tuple[str, ...], reason: str) -> None:
    """Turn a submission down.

    It moves to inbox/rejected/, and `restore` can bring it back.

    \b
    curate reject --as codex 3f2a9c --reason "True only on that branch."
    """
    from curator.model.plan import Reject, checked

    decider.run([checked(Reject, submission=each, reason=reason) for each in submissions])
