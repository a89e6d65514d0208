from typing import Any

import click

from curator.cli.common import curate_command, say
from curator.cli.deciding import Decider, decision_options, reason_option


@curate_command("redact")
@decision_options
@click.argument("target", metavar="ID")
@reason_option
def command(decider: Decider, **fields: Any) -> None:
    """Drop leaked text from memory for good.

    For the owner. ID is a claim (its text goes, with each claim and submission in the same words), a
    submission, or a record (the curator's words go). Links and other claims stay. Git's history keeps the
    text until you rewrite it, as docs/sync.md describes. Revoke a leaked secret first.

    \b
    curate redact --as owner 91c0d4 --reason "It held a password."
    """
    decider.step("redact", **fields)
    say('\nGit\'s history still has the text. To remove it there too, see "A leaked secret" in docs/sync.md.')
