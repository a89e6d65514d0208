"""The one error boundary: what, where and the next step, and never a traceback or a secret."""

from __future__ import annotations

import click

from curator.cli.common import emit_json
from curator.errors import CurateError
from curator.model.text import printable
from curator.unexpected import as_curate_error
from validator.secrets import mask

_USAGE = 2


def report_failure(error: Exception, as_json: bool) -> int:
    """Tell the user, and return the exit code."""
    failure = _of_click(error) if isinstance(error, click.ClickException) else as_curate_error(error)
    message, hint = (mask(printable(text)) for text in (failure.message, failure.hint))
    click.echo(
        f"{click.style('Error:', fg='red', bold=True)} {message}" + (f"\n{hint}" if hint else ""), err=True
    )
    if as_json:
        emit_json({"error": {"kind": failure.kind, "message": message, "hint": hint, **failure.details}})
    return failure.exit_code


def _of_click(error: click.ClickException) -> CurateError:
    context = getattr(error, "ctx", None)
    failure = CurateError(error.format_message(), f"See `{context.command_path} --help`." if context else "")
    failure.exit_code, failure.kind = error.exit_code, "usage" if error.exit_code == _USAGE else "refused"
    return failure
