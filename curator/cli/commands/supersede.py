from typing import Any

import click

from curator.cli.common import curate_command
from curator.cli.deciding import (
    Decider,
    claim_options,
    claims_argument,
    decision_options,
    reason_option,
    verified_option,
)


@curate_command("supersede")
@decision_options
@claims_argument
@click.option("--by", default="", metavar="CLAIM", help="An existing claim that replaces them.")
@claim_options
@verified_option
@reason_option
def command(decider: Decider, **fields: Any) -> None:
    """Replace claims by new wording or by another claim.

    New wording keeps the first claim's kind, topic, scope, key, tier and aliases, and needs evidence of
    its own.
    Without --claim the words stay, and only the fields that you give change.

    \b
    curate supersede --as codex 91c0d4 --claim "The API pins pydantic to 3.x." \\
        --file pyproject.toml --quote "pydantic>=3,<4"
    curate supersede --as codex 91c0d4 --by 7be215
    """
    if bool(fields["claim"]) == bool(fields["by"]):
        raise click.UsageError("Give either --claim TEXT or --by CLAIM.")
    decider.step("supersede", **fields)
