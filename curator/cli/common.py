"""Options and output that all commands share."""

from __future__ import annotations

import functools
import json
import sys
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import click

from curator.cli.completing import actors
from curator.model.text import printable
from curator.publish.refresh import blocks_following
from curator.system.location import Store

Function = TypeVar("Function", bound=Callable[..., Any])
JSON_WANTED = "curate.json"
STORE_PATH = "curate.store"

store_option = click.option(
    "--store", metavar="DIR", help="The store. Default: $CURATE_STORE, else ~/.agents/shared-memory."
)
actor_option = click.option(
    "--as", "actor", required=True, metavar="ACTOR", help="Who is acting.", shell_complete=actors
)
COUNT = click.IntRange(1, 10**9)
offline_option = click.option("--offline", is_flag=True, help="Do not fetch or push.")


def curate_command(name: str, **settings: Any) -> Callable[[Callable[..., None]], click.Command]:
    """A command that takes --store and --json. Its function gets the Store first."""

    def decorate(function: Callable[..., None]) -> click.Command:
        @functools.wraps(function)
        def run(store: str | None, as_json: bool, **options: Any) -> None:
            shared = click.get_current_context().meta
            shared[JSON_WANTED] = as_json
            chosen = Store(store or shared.get(STORE_PATH))
            with blocks_following(chosen):
                function(chosen, **options)

        command: click.Command = click.command(name, **settings)(run)
        click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")(command)
        return store_option(command)

    return decorate


def json_wanted() -> bool:
    return bool(click.get_current_context().meta.get(JSON_WANTED))


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty() and not json_wanted()


def emit_json(value: object) -> None:
    click.echo(json.dumps(value))


def say(text: str = "", **style: Any) -> None:
    """Print for a person, unless --json was given. Control characters in the text are dropped."""
    if not json_wanted():
        click.echo(click.style(printable(text), **style) if style else printable(text))


def result(value: object) -> None:
    """Print the command's JSON value, if --json was given."""
    if json_wanted():
        emit_json(value)


def result_list(values: Iterable[object]) -> None:
    """As `result`, for a list that may be too long to hold twice."""
    if json_wanted():
        sys.stdout.write("[")
        sys.stdout.writelines(", " * bool(number) + json.dumps(each) for number, each in enumerate(values))
        click.echo("]")
