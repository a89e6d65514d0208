from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

import click

from curator.cli.common import actor_option, curate_command, has_terminal, result, say
from curator.cli.deciding import claim_options, read_argument, session
from curator.cli.terminal import warn
from curator.errors import Refused
from curator.model.claim import SHORT_ID
from curator.system.files import write_atomically
from curator.system.location import Store

if TYPE_CHECKING:
    from curator.submit.submit import Incoming, Receipt

_BLANK = """\
---
claims:
  - text:                # One sentence that makes sense alone.
    kind: fact           # fact, decision, preference or pitfall
    topic: general
    # evidence:
    #   - {file: path/from/root, quote: words from that file}
---
"""


@curate_command("submit")
@actor_option
@click.argument("paths", nargs=-1, metavar="[FILE... | -]", type=click.Path(readable=False, allow_dash=True))
@claim_options
@click.option("--replaces", multiple=True, metavar="CLAIM", help="A claim that this one is to replace.")
def command(
    store: Store, actor: str, paths: tuple[str, ...], claim: dict[str, Any], replaces: tuple[str, ...]
) -> None:
    """Put a finding into the inbox.

    It comes from --claim, from Markdown files, from standard input, or on a terminal from your editor.
    Missing frontmatter is filled in. Of several files, the good ones go in and the others are named.

    \b
    curate submit --as claude --claim "The API pins pydantic to 2.x." \\
        --file pyproject.toml --quote "pydantic>=2,<3"
    curate submit --as claude finding.md
    """
    from curator.submit.submit import Incoming, incoming_claims, submit

    store.head()
    claim |= {"replaces": list(replaces)} if replaces else {}
    if claim and (paths or "text" not in claim):
        raise click.UsageError("The options of a claim go with --claim, and not with files.")
    in_editor = not (claim or paths) and has_terminal()
    sources: list[Incoming | Receipt]
    if claim:
        sources = [incoming_claims([claim])]
    else:
        sources = [Incoming(_from_editor(store))] if in_editor else [_read(path) for path in paths or ["-"]]
    notes: list[str] = []
    drafts = [each for each in sources if isinstance(each, Incoming)]
    added = iter(submit(store, actor, drafts, cwd=os.getcwd(), session=session(), notes=notes))
    receipts = [next(added) if isinstance(each, Incoming) else each for each in sources]
    if in_editor:
        notes += _keep_unless_submitted(store, drafts[0].data, receipts[0].ok)
    for receipt in receipts:
        _say_receipt(receipt, with_lines=not claim)
    for note in notes:
        warn(note)
    result([receipt.as_json() for receipt in receipts])
    if not all(receipt.ok for receipt in receipts):
        raise click.exceptions.Exit(1)


def _read(path: str) -> Incoming | Receipt:
    from curator.submit.dropped_files import shown_name
    from curator.submit.submit import Incoming, Receipt
    from validator.problems import Invalid

    try:
        return Incoming(read_argument(path), "" if path == "-" else path)
    except Invalid as invalid:
        return Receipt("" if path == "-" else shown_name(path), problems=invalid.problems)


def _from_editor(store: Store) -> bytes:
    from curator.system.files import read_text

    earlier = read_text(store.machine.path("unsent.md"))
    text = click.edit(earlier or _BLANK, extension=".md") or earlier
    if not text.strip():
        raise Refused("Nothing was saved, so nothing was submitted.")
    return os.fsencode(text)


def _keep_unless_submitted(store: Store, data: bytes, submitted: bool) -> list[str]:
    write_atomically(store.machine.path("unsent.md"), b"" if submitted else data)
    return [] if submitted else ["Your text is kept: `curate submit` opens it again."]


def _say_receipt(receipt: Receipt, with_lines: bool) -> None:
    name = f"{receipt.name}: " if receipt.name else ""
    for problem in receipt.problems:
        has_line = with_lines and problem.kind not in ("known", "file")
        warn(f"{name}Refused, {problem if has_line else problem.message}")
    if any(problem.kind == "secret" for problem in receipt.problems):
        warn(
            "Say where a secret is kept, not its value. If it is no secret, the owner can `curate allow` it."
        )
    if any(problem.kind == "known" for problem in receipt.problems):
        warn("To change that claim, name it with --replaces, or in `replaces`.")
    if receipt.ok:
        verb = "Submitted" if receipt.new else f"Already submitted, and {receipt.state}:"
        say(f"{name}{verb} {receipt.id[:SHORT_ID]}  {receipt.path}")
    for warning in receipt.warnings:
        warn(f"{name}{warning}")
    for each in receipt.related:
        say(f"  likely {each.relation} of {each.claim.short_id} ({each.why}): {each.claim.text}", fg="yellow")
