from __future__ import annotations

from typing import TYPE_CHECKING

import click

from curator.cli.common import actor_option, curate_command, result, say
from curator.cli.terminal import warn
from curator.model.text import one_line
from curator.system.location import Store

if TYPE_CHECKING:
    from curator.submit.importers.importer import Imported, Remark


@curate_command("import")
@actor_option
@click.argument("path", required=False)
@click.option("--dry-run", is_flag=True, help="List what would be imported, and change nothing.")
@click.option("--starter", is_flag=True, help="Submit five general rules to start from, instead.")
def command(store: Store, actor: str, path: str | None, dry_run: bool, starter: bool) -> None:
    """Bring other tools' memory into the inbox.

    Reads Codex's and Claude Code's memory, CLAUDE.md and AGENTS.md, a shared-memory-intake inbox, an Epitype
    vault and a Tellonce store: the one at PATH, or all on this machine. Each memory becomes one pending
    submission. Sources are never changed, and importing again adds only what is new.

    \b
    curate import --as claude --dry-run
    curate import --as claude ./CLAUDE.md
    """
    from curator.submit.importers.importer import import_sources, import_starter

    if starter and path is not None:
        raise click.UsageError("Give PATH or --starter, not both.")
    if starter:
        imported = import_starter(store, actor, dry_run=dry_run)
    else:
        imported = import_sources(store, actor, path, dry_run=dry_run)
    result(imported.as_json())
    if dry_run:
        for each in imported.submissions:
            say(one_line(f"[{each['origin']}, {each['kind']}] {each['text']}"))
        say()
    _say_counts(imported)
    for remark in imported.warnings:
        warn(f"Note on {_placed(remark)}")
    for remark in imported.skipped:
        warn(f"Skipped {_placed(remark)}")
    if any(remark.kind == "secret" for remark in imported.skipped):
        warn("Take each secret out and import again. For a false alarm: curate allow --help")
    _say_next_step(imported)
    if imported.skipped and not (imported.total("new") or imported.total("known")):
        click.get_current_context().exit(1)


def _placed(remark: Remark) -> str:
    line = f", line {remark.line}" if remark.line else ""
    return one_line(f"{remark.path}{line}: {remark.message.rstrip('.')}.")


def _say_counts(imported: Imported) -> None:
    if imported.sources:
        say(f"{'Source':<14}{'Files':>7}{'New':>7}{'Known':>7}{'Retired':>9}", bold=True)
    for origin, counts in imported.sources.items():
        say("{:<14}{files:>7,}{new:>7,}{known:>7,}{retired:>9,}".format(origin, **counts))


def _say_next_step(imported: Imported) -> None:
    new = imported.total("new")
    memories = f"{new:,} {'memory' if new == 1 else 'memories'}"
    if not imported.sources:
        say("No memory of other tools was found. Name a file or folder, or try --starter.")
    elif not new:
        say("\nNothing new.")
    elif imported.dry_run:
        say(f"\nWould import {memories}. Nothing was changed.")
    else:
        largest = max(imported.sources, key=lambda origin: imported.sources[origin]["new"])
        say(f"\nImported {memories} into the inbox. Review them a source at a time:")
        say(f"  curate inbox --source {largest}")
        if largest == "starter":
            say(f"  curate review --as {imported.curator}")
        else:
            say(f"  curate promote --as {imported.curator} --all --source {largest}")
