from typing import Any

from curator.cli.common import curate_command
from curator.cli.deciding import (
    Decider,
    claims_argument,
    decision_options,
    evidence_options,
    reason_option,
    verified_option,
)


@curate_command("confirm")
@decision_options
@claims_argument
@verified_option
@evidence_options
@reason_option
def command(decider: Decider, evidence: list[dict[str, str]], **fields: Any) -> None:
    """Make an UNCONFIRMED claim active.

    A fact needs checks that hold, or your word on how you verified it. Evidence given here replaces the old.

    \b
    curate confirm --as codex 91c0d4 --verified "Ran it on build-01."
    """
    decider.step("confirm", evidence=evidence or None, **fields)
