from typing import Any

from curator.cli.common import curate_command
from curator.cli.deciding import Decider, claims_argument, decision_options, reason_option, verified_option


@curate_command("restore")
@decision_options
@claims_argument
@verified_option
@reason_option
def command(decider: Decider, **fields: Any) -> None:
    """Bring back an archived claim, or a rejected submission.

    So too a claim whose replacement was archived. Its evidence is checked again.
    A submission returns to the inbox.

    \b
    curate restore --as codex 91c0d4
    """
    decider.step("restore", **fields)
