"""The one error boundary: what, where and the next step, and never a traceback or a secret."""

from __future__ import annotations

import errno
import os
import sqlite3
import tempfile
import traceback

import click

from curator.cli.common import emit_json
from curator.errors import CurateError, Unavailable
from curator.memory.text import printable
from validator.secrets import mask

_BUG = 70
_USAGE = 2
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)


def report_failure(error: Exception, as_json: bool) -> int:
    """Tell the user, and return the exit code."""
    failure = as_curate_error(error)
    message, hint = (mask(printable(text)) for text in (failure.message, failure.hint))
    click.echo(
        f"{click.style('Error:', fg='red', bold=True)} {message}" + (f"\n{hint}" if hint else ""), err=True
    )
    if as_json:
        emit_json({"error": {"kind": failure.kind, "message": message, "hint": hint, **failure.details}})
    return failure.exit_code


def as_curate_error(error: Exception) -> CurateError:
    if isinstance(error, CurateError):
        return error
    if isinstance(error, click.ClickException):
        context = getattr(error, "ctx", None)
        failure = CurateError(
            error.format_message(), f"See `{context.command_path} --help`." if context else ""
        )
        failure.exit_code, failure.kind = error.exit_code, "usage" if error.exit_code == _USAGE else "refused"
    elif isinstance(error, OSError):
        where = f": {os.fsdecode(error.filename)}" if isinstance(error.filename, str | bytes) else ""
        hint = "Free some space and try again." if error.errno in _NO_ROOM else ""
        failure = Unavailable(f"{error.strerror or error}{where}.", hint)
    elif type(error) is sqlite3.DatabaseError or ("disk" in str(error) and isinstance(error, sqlite3.Error)):
        failure = Unavailable(
            f"The cache cannot be used: {error}.", "`curate verify --repair` makes it anew."
        )
    elif isinstance(error, UnicodeEncodeError):
        failure = CurateError("An argument is not UTF-8 text.")
    else:
        failure = CurateError(f"This is a bug in curate ({type(error).__name__}).", _log(error))
        failure.exit_code, failure.kind = _BUG, "bug"
    return failure


def _log(error: Exception) -> str:
    try:
        with tempfile.NamedTemporaryFile(
            "w", prefix="curate-bug-", suffix=".log", errors="replace", delete=False
        ) as log:
            log.write(mask("".join(traceback.format_exception(error))))
    except OSError:
        return "No log could be written."
    return f"Please report it, with the log {log.name}"
