"""What the commands that submit and decide have in common."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from curator.cli.common import actor_option, offline_option, result, say
from curator.cli.completing import claim_ids
from curator.cli.display import say_claims
from curator.cli.terminal import warn
from curator.model.claim import SHORT_ID
from curator.model.text import counted
from curator.system.location import Store
from curator.system.projects import identify, path_from_root

if TYPE_CHECKING:
    from curator.curation.decide import Outcome
    from curator.model.plan import Step, Who

Command = Callable[..., None]
KINDS = ("fact", "decision", "preference", "pitfall")
_MOST_LISTED = 30
_FIELD_OPTIONS = {
    "text": click.option("--claim", "text", metavar="TEXT", help="The claim, in one sentence."),
    "kind": click.option("--kind", type=click.Choice(KINDS)),
    "topic": click.option("--topic", metavar="NAME"),
    "key": click.option("--key", metavar="NAME", help="Only one current claim may hold a key."),
    "scope": click.option("--scope", type=click.Choice(["project", "global", "host", "user"])),
    "tier": click.option(
        "--tier",
        type=click.IntRange(1, 3),
        metavar="N",
        help="Shown: 1 always, 2 when relevant, 3 on search.",
    ),
    "when": click.option("--when", metavar="TEXT", help="When the claim applies."),
    "aliases": click.option(
        "--alias",
        "aliases",
        multiple=True,
        callback=lambda context, option, given: list(filter(None, given)) if given else None,
        metavar="TEXT",
        help="Other words for the task or symptom that should bring it up. Repeatable; empty for none.",
    ),
    "detail": click.option("--detail", metavar="TEXT", help="Longer text, shown on request."),
    "valid_until": click.option("--valid-until", metavar="DATE"),
}

reason_option = click.option("--reason", default="", metavar="TEXT", help="Why, for the record.")
verified_option = click.option(
    "--verified", default="", metavar="HOW", help="How you verified a fact that no check vouches for."
)
claims_argument = click.argument(
    "claims", nargs=-1, required=True, metavar="CLAIM...", shell_complete=claim_ids
)


def filter_options(function: Command) -> Command:
    function = click.option(
        "--project", default="", metavar="NAME", help="A checkout, or the end of a project's name."
    )(function)
    function = click.option("--kind", "of_kind", type=click.Choice(KINDS), help="With a claim of this kind.")(
        function
    )
    return click.option("--source", default="", metavar="NAME", help="An actor, or an import's source.")(
        function
    )


def evidence_options(function: Command) -> Command:
    """The function gets `evidence`: a list, which is empty if none was given."""

    @click.option(
        "--file", "files", multiple=True, metavar="PATH", help="A file of the project that is evidence."
    )
    @click.option("--quote", "quotes", multiple=True, metavar="TEXT", help="Words from that file.")
    @functools.wraps(function)
    def run(*arguments: Any, files: tuple[str, ...], quotes: tuple[str, ...], **options: Any) -> None:
        paths = [path_from_root(path, identify(".")) for path in files]
        function(*arguments, evidence=_evidence(paths, quotes), **options)

    return run


def claim_options(function: Command) -> Command:
    """The function gets `claim`: the fields that were given."""

    @functools.wraps(function)
    def run(*arguments: Any, evidence: list[dict[str, str]], **options: Any) -> None:
        given = {name: value for name in _FIELD_OPTIONS if (value := options.pop(name)) is not None}
        function(*arguments, claim=given | ({"evidence": evidence} if evidence else {}), **options)

    decorated = evidence_options(run)
    for option in reversed(_FIELD_OPTIONS.values()):
        decorated = option(decorated)
    return decorated


def _evidence(files: list[str], quotes: Sequence[str]) -> list[dict[str, str]]:
    if not quotes:
        return [{"path": path} for path in files]
    if len(files) not in (1, len(quotes)):
        raise click.UsageError("Each --quote needs its --file.")
    paths = files * len(quotes) if len(files) == 1 else files
    return [{"file": path, "quote": quote} for path, quote in zip(paths, quotes, strict=True)]


def read_argument(path: str) -> bytes:
    """A file, or standard input for `-`."""
    from validator import read_file, read_stream

    return read_stream(sys.stdin.buffer) if path == "-" else read_file(path)


def session() -> str:
    """The agent's session, if an agent runs this command."""
    return os.environ.get("CLAUDE_CODE_SESSION_ID") or os.environ.get("CODEX_SESSION_ID") or ""


class Decider:
    """Who decides, and how."""

    def __init__(self, store: Store, actor: str, offline: bool, dry_run: bool = False) -> None:
        from curator.model.plan import Who

        self.store, self.offline, self.dry_run = store, offline, dry_run
        self.who: Who = Who(actor, session())

    def step(self, op: str, **fields: Any) -> None:
        """Decide on one step of a plan, named as in a plan's JSON."""
        from curator.model.plan import step_of

        self.run([step_of(op, **fields)])

    def run(self, steps: Sequence[Step]) -> None:
        from curator.curation.decide import decide

        self.report(decide(self.store, self.who, steps, offline=self.offline, dry_run=self.dry_run))

    def report(self, outcome: Outcome) -> None:
        from curator.model.summary import headline

        for note in outcome.notes:
            warn(note)
        say_claims(outcome.claims[:_MOST_LISTED])
        _say_rest(len(outcome.claims), "claim")
        others = [change for change in outcome.changes if change.kind not in ("claim", "file")]
        for change in others[:_MOST_LISTED]:
            say(f"{headline(change)}.")
        _say_rest(len(others), "outcome")
        for submission, why in outcome.left.items():
            say(f"Left {submission[:SHORT_ID]}: {why}", fg="yellow")
        if outcome.paths:
            pushed = " and pushed" if outcome.pushed else ""
            say("\nIt would change:" if self.dry_run else f"\nCommitted {outcome.commit[:SHORT_ID]}{pushed}:")
            for path in outcome.paths[:_MOST_LISTED]:
                say(f"  {path}" + (" (removed)" if path in outcome.removed else ""), dim=True)
            _say_rest(len(outcome.paths), "path")
        else:
            say("Nothing changed.")
        result(outcome.as_json())


def _say_rest(total: int, noun: str) -> None:
    if total > _MOST_LISTED:
        say(f"  ... {counted(total, noun)} in all; --json lists every one.", dim=True)


def decision_options(function: Command) -> Command:
    """Adds --as, --offline and --dry-run. The function gets a Decider in place of the Store."""

    @actor_option
    @functools.wraps(function)
    def run(store: Store, actor: str, offline: bool, dry_run: bool, **options: Any) -> None:
        function(Decider(store, actor, offline, dry_run), **options)

    # Click lists options in the reverse of the order they are added in, and these belong last.
    params = vars(run)["__click_params__"]
    offline_option(click.option("--dry-run", is_flag=True, help="Show the change, and do not make it.")(run))
    params[:] = params[-2:] + params[:-2]
    return run
