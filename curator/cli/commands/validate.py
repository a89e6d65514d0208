import re
import sys
from collections.abc import Collection
from typing import Any

import click

import validator
from curator.cache.open import open_cache
from curator.cli.common import curate_command, result, say
from curator.errors import CurateError
from curator.model.text import one_line
from curator.system.location import Store
from validator.problems import Invalid, Problem
from validator.secrets import mask


@curate_command("validate")
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option(
    "--staged", is_flag=True, help="Check what is staged in the store, as its pre-commit hook does."
)
def command(store: Store, files: tuple[str, ...], staged: bool) -> None:
    """Check submissions for schema errors, secrets and raw transcripts.

    Nothing is filled in or written, and FILE needs no store. `-` is standard input.

    \b
    curate validate finding.md
    """
    if staged and files:
        raise click.UsageError("Give files or --staged, not both.")
    if not (staged or files) and sys.stdin.isatty():
        raise click.UsageError("Name a file, or use - for standard input, or --staged.")
    if staged:
        verdicts = _check_staged(store)
    else:
        allowed = _overruled(store)
        verdicts = [_check_file(path, allowed) for path in files or ["-"]]
    result(verdicts)
    if not all(verdict["ok"] for verdict in verdicts):
        click.get_current_context().exit(1)


def _overruled(store: Store) -> Collection[str]:
    try:
        with open_cache(store) as cache:
            return cache.register("allow")
    except CurateError:  # A file can be judged without a store.
        return ()


def _check_file(path: str, allowed: Collection[str]) -> dict[str, Any]:
    try:
        data = validator.read_stream(sys.stdin.buffer) if path == "-" else validator.read_file(path)
    except Invalid as invalid:
        return _verdict(path, invalid.problems, [])
    report = validator.validate(data, allowed=allowed)
    return _verdict(path, report.problems, report.warnings)


def _check_staged(store: Store) -> list[dict[str, Any]]:
    from curator.store.verify import check_staged

    by_path: dict[str, list[Problem]] = {}
    for damage in check_staged(store):
        by_path.setdefault(damage.path, []).append(_as_problem(damage.problem))
    if not by_path:
        say("What is staged is fine.")
    return [_verdict(path, problems, []) for path, problems in by_path.items()]


def _as_problem(damage: str) -> Problem:
    line = re.search(r"\bline (\d+): ", damage)
    kind = "secret" if damage.startswith("secret") else "schema" if line else "damage"
    message = re.sub(r"^(secret, )?line \d+: ", "", damage)
    return Problem(
        "transcript" if "raw transcript" in damage else kind, int(line[1]) if line else 1, mask(message)
    )


def _verdict(path: str, problems: list[Problem], warnings: list[Problem]) -> dict[str, Any]:
    """Prints the verdict for a person, and returns it as JSON."""
    path = mask(path)
    shown = one_line(click.format_filename(path))
    for problem in problems:
        say(f"{shown}:{problem.line}: {problem.kind}: {problem.message}")
    for warning in warnings:
        say(f"{shown}:{warning.line}: warning: {warning.message}", fg="yellow")
    if not problems:
        say(f"{shown}: ok")
    return {
        "path": path,
        "ok": not problems,
        "problems": [problem.as_json() for problem in problems],
        "warnings": [warning.as_json() for warning in warnings],
    }
