from typing import Any

from curator.cli.common import curate_command
from curator.cli.deciding import Decider, claims_argument, decision_options, reason_option


@curate_command("archive")
@decision_options
@claims_argument
@reason_option
def command(decider: Decider, **fields: Any) -> None:
    """Withdraw a claim that has no replacement.

    \b
    curate archive --as codex 91c0d4 --reason "That service is gone."
    """
    decider.step("archive", **fields)
