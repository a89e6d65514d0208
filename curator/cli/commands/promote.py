import re
from typing import Any

import click

from curator.cli.common import curate_command
from curator.cli.completing import pending_ids
from curator.cli.deciding import Decider, claim_options, decision_options, reason_option, verified_option
from curator.cli.terminal import warn
from curator.errors import Refused
from curator.model.text import counted

_MOST_LISTED = 20


@curate_command("promote")
@decision_options
@click.argument("submissions", nargs=-1, metavar="[ID]...", shell_complete=pending_ids)
@click.option("--all", "everything", is_flag=True, help="Every submission that needs no closer look.")
@click.option("--source", default="", metavar="NAME", help="With --all: from this actor or import source.")
@click.option("--project", default="", metavar="NAME", help="With --all: of this project.")
@click.option("--only", default="", metavar="1,3", help="Take just these claims.")
@verified_option
@click.option("--take-evidence", is_flag=True, help="Add the checks that `review` proposes.")
@claim_options
@click.option("--replaces", multiple=True, metavar="CLAIM", help="A claim that this one replaces.")
@reason_option
def command(
    decider: Decider,
    submissions: tuple[str, ...],
    everything: bool,
    source: str,
    project: str,
    only: str,
    claim: dict[str, Any],
    replaces: tuple[str, ...],
    **options: Any,
) -> None:
    """Make a submission's claims part of memory.

    A fact becomes active if its checks hold or you say how you verified it; otherwise it is UNCONFIRMED.
    With no id, the only pending submission is taken. --claim rewords one claim; the other options of a claim
    change all that are taken.

    With --all, --source, --kind and --project choose the submissions. Rules, tier 1, global scope,
    replacements and dangerous instructions are left and listed: promote those by id.

    \b
    curate promote --as codex 3f2a9c
    curate promote --as codex 3f2a9c --only 2 --claim "Tests need Postgres 16."
    curate promote --as codex --all --source claude-memory
    """
    from curator.curation.promote_all import promote_all
    from curator.model.plan import Promote, checked
    from curator.submit.inbox import InboxFilter

    claim |= {"replaces": list(replaces)} if replaces else {}
    if everything:
        if submissions or only or claim.keys() - {"kind"}:
            raise click.UsageError("--all takes no id, and no option that changes a claim.")
        wanted, like = (
            InboxFilter(source, claim.get("kind", ""), project),
            checked(Promote, submission="", **options),
        )
        decider.report(
            promote_all(
                decider.store, decider.who, wanted, like, offline=decider.offline, dry_run=decider.dry_run
            )
        )
        return
    if source or project:
        raise click.UsageError("--source and --project go with --all.")
    if len(submissions) > 1 and (only or "text" in claim):
        raise click.UsageError("--only and --claim take one submission.")
    part = {"only": _numbers(only), "claim": claim, **options}
    decider.run(
        [checked(Promote, submission=each, **part) for each in submissions or [_only_pending(decider)]]
    )


def _numbers(typed: str) -> list[int]:
    spans = [re.fullmatch(r"([0-9]{1,4})(?:-([0-9]{1,4}))?", part) for part in re.findall(r"[^,\s]+", typed)]
    numbers = [n for span in spans if span for n in range(int(span[1]), int(span[2] or span[1]) + 1)]
    if not all(spans) or (typed and not numbers):
        raise click.BadParameter("write numbers such as 1,3 or 2-4", param_hint="--only")
    return numbers


def _only_pending(decider: Decider) -> str:
    from curator.curation.review import prepare
    from curator.submit.inbox import pending

    inbox = pending(decider.store)
    if len(inbox.items) == 1:
        return inbox.items[0].id
    for note in prepare(decider.store, decider.who, offline=True):
        warn(note)
    if not inbox.items:
        raise Refused("The inbox is empty.", "`curate sync` brings what other machines have submitted.")
    listed = "".join(f"\n  {item.row.short_id}  {item.title}" for item in inbox.items[:_MOST_LISTED])
    raise Refused(
        f"{counted(len(inbox.items), 'submission')} are pending:{listed}", "Name one, or give --all."
    )
