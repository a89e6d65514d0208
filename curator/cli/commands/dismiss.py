from typing import Any

import click

from curator.cli.common import curate_command
from curator.cli.deciding import Decider, decision_options, reason_option


@curate_command("dismiss")
@decision_options
@click.argument("suggestions", nargs=-1, required=True, metavar="SUGGESTION...")
@reason_option
def command(decider: Decider, **fields: Any) -> None:
    """Stop a suggestion from coming back.

    Give the name that `maintain` shows. The dismissal holds on every machine, and changes no claim.

    \b
    curate dismiss --as codex pair-1a2b3c4d5e-6f7a8b9c0d --reason "One is about staging."
    """
    decider.step("dismiss", **fields)
