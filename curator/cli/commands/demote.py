from typing import Any

from curator.cli.common import curate_command
from curator.cli.deciding import Decider, claims_argument, decision_options, reason_option


@curate_command("demote")
@decision_options
@claims_argument
@reason_option
def command(decider: Decider, **fields: Any) -> None:
    """Mark a claim UNCONFIRMED.

    Agents still see it, with your reason. Only a curator makes it active again.

    \b
    curate demote --as codex 91c0d4 --reason "It failed on the new runners."
    """
    decider.step("demote", **fields)
