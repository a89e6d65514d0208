"""The command group: lazy loading, grouped help and the one error boundary."""

from __future__ import annotations

import importlib
from itertools import takewhile
from typing import Any

import click

from curator.cli.common import STORE_PATH, store_option
from curator.cli.terminal import write_in_utf8

EVERYDAY = ("init", "install", "submit", "review", "promote", "search", "status", "sync")
SECTIONS = {
    "Start": ("demo", "uninstall", "doctor", "config", "actor", "completion"),
    "Submit": ("validate", "import"),
    "Review": ("inbox", "lease", "reject", "allow"),
    "Curate": (
        "supersede",
        "confirm",
        "demote",
        "archive",
        "restore",
        "resolve",
        "apply",
        "maintain",
        "dismiss",
        "alias",
        "redact",
    ),
    "Read": ("list", "show", "log", "export"),
    "Share": ("verify", "protect"),
    "Agents": ("hook", "mcp", "web", "gates", "exec"),
}
VISIBLE = [*EVERYDAY, *(name for names in SECTIONS.values() for name in names)]
HIDDEN = ("background", "git-hook")
# The module of each command is named after it, except for these.
_MODULES = {"import": "import_", "git-hook": "git_hook"}


class App(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return VISIBLE

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in VISIBLE and cmd_name not in HIDDEN:
            return None
        module = importlib.import_module(f"curator.cli.commands.{_MODULES.get(cmd_name, cmd_name)}")
        command: click.Command = module.command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if not ctx.resilient_parsing and args[0] not in (*VISIBLE, *HIDDEN):
            from difflib import get_close_matches

            close = get_close_matches(args[0], VISIBLE, 1)
            ctx.fail(f"No such command {args[0]!r}." + (f" Did you mean {close[0]!r}?" if close else ""))
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in {"Every day": EVERYDAY, **SECTIONS}.items():
            commands = [(name, self.get_command(ctx, name)) for name in names]
            with formatter.section(title):
                formatter.write_dl([(f"{n:<10}", c.get_short_help_str(66)) for n, c in commands if c])

    def invoke(self, ctx: click.Context) -> Any:
        as_json = "--json" in takewhile("--".__ne__, ctx.args)  # What follows `--` is not an option of ours.
        try:
            return super().invoke(ctx)
        except (click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except Exception as error:
            from curator.cli.failure import report_failure

            ctx.exit(report_failure(error, as_json))


@click.group(cls=App, context_settings={"help_option_names": ["-h", "--help"]})
@store_option
@click.version_option(package_name="curate-memory", prog_name="curate")
@click.pass_context
def app(context: click.Context, store: str | None) -> None:
    """Reviewed, git-backed shared memory for coding agents.

    Agents submit findings, a curator checks the evidence and promotes them, and every step is a git
    commit. `curate demo` shows it all in a scratch folder.
    """
    context.meta[STORE_PATH] = store


def run_app() -> None:
    write_in_utf8()
    app(prog_name="curate")
