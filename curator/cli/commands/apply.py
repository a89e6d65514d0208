import click

from curator.cli.common import curate_command
from curator.cli.deciding import Decider, decision_options, read_argument
from curator.errors import Refused


@curate_command("apply")
@decision_options
@click.argument("path", metavar="PLAN", type=click.Path(readable=False, allow_dash=True))
def command(decider: Decider, path: str) -> None:
    """Make several decisions in one commit, or none.

    PLAN is a JSON file, or `-` for standard input. Each step has an `op` (promote, reject, supersede,
    confirm, demote, archive, restore, resolve, alias or dismiss) and that command's arguments.

    \b
    echo '[{"op": "promote", "submission": "3f2a9c"},
           {"op": "archive", "claims": ["91c0d4"], "reason": "Gone."}]' |
        curate apply --as codex -
    """
    from curator.model.plan import read_plan
    from validator.problems import Invalid
    from validator.submission.input_text import decode

    try:
        text = decode(read_argument(path))
    except Invalid as invalid:
        raise Refused(f"The plan cannot be read: {invalid.problems[0].message}") from None
    decider.run(read_plan(text).steps)
