from typing import Any

import click

from curator.cli.common import curate_command
from curator.cli.completing import contested_ids
from curator.cli.deciding import Decider, claim_options, decision_options, reason_option, verified_option


@curate_command("resolve")
@decision_options
@click.argument("keep", metavar="CLAIM", shell_complete=contested_ids)
@claim_options
@verified_option
@reason_option
def command(decider: Decider, **fields: Any) -> None:
    """Settle a conflict between machines.

    The named claim stays and its rivals go, or with --claim new wording replaces them all. Where one machine
    promoted what another rejected, the submission's id keeps the rejection.

    \b
    curate resolve --as codex 91c0d4
    curate resolve --as codex 91c0d4 --claim "Deploys go out on Tuesdays and Fridays."
    """
    decider.step("resolve", **fields)
