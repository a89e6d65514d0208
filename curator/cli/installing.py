"""Options and output that `install`, `uninstall` and `doctor` share."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from curator.cli.output import say
from curator.hooks.dispatch import AGENTS

if TYPE_CHECKING:
    from curator.install.installer import Installation
    from curator.user_files.backups import FileEdit

agent_option = click.option(
    "--agent",
    "names",
    multiple=True,
    type=click.Choice(AGENTS),
    help="Only this agent. Default: each whose configuration folder exists.",
)
dry_run_option = click.option("--dry-run", is_flag=True, help="Say what would change, and write nothing.")
diff_option = click.option("--diff", is_flag=True, help="Show the changed lines.")
_DONE = {"create": "Created", "update": "Updated", "remove": "Removed"}


def say_changes(report: Installation, *, dry_run: bool, diff: bool) -> None:
    for change in report.changes:
        verb = f"Would {change.action}" if dry_run else _DONE[change.action]
        say(f"{verb} {change.config.path}: {', '.join(change.config.changes)}")
        if diff:
            _say_diff(change)
    if report.backups:
        say(f"The files as they were are in {report.backups}")


def _say_diff(change: FileEdit) -> None:
    """Masked and with no lines of context, since these files may hold keys."""
    from difflib import unified_diff

    from validator.secrets import mask

    old, new = (
        (each or b"").decode(errors="replace").splitlines() for each in (change.config.before, change.content)
    )
    for line in list(unified_diff(old, new, n=0, lineterm=""))[2:]:
        say(f"  {line[0]}{mask(line[1:])}", fg={"+": "green", "-": "red"}.get(line[0]))
