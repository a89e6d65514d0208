import click

from curator.cli.common import actor_option, curate_command, has_terminal, offline_option, result, say, warn
from curator.cli.completing import pending_ids
from curator.cli.deciding import Decider, filter_options
from curator.machine.location import Store


@curate_command("review")
@actor_option
@click.argument("submission", required=False, metavar="[ID]", shell_complete=pending_ids)
@filter_options
@offline_option
def command(
    store: Store,
    actor: str,
    submission: str | None,
    source: str,
    of_kind: str | None,
    project: str,
    offline: bool,
) -> None:
    """Show a submission beside its evidence, and take the lease.

    You see each check's outcome, the topic's current claims, and the change that promotion would make.
    With no id it shows the oldest submission or, on a terminal, walks through the inbox.

    \b
    curate review --as codex
    curate review --as codex 3f2a9c
    """
    from curator.cli.reviewing import say_next_steps, say_review, walk
    from curator.workflow.inbox import Filter, pending
    from curator.workflow.review import prepare, review

    decider = Decider(store, actor, offline)
    if submission is None:
        for note in prepare(store, decider.who, offline=offline):
            warn(note)
        waiting = [item.id for item in pending(store, Filter(source, of_kind or "", project)).items]
        if not waiting:
            say("Nothing waits for review.")
            result(None)
            return
        if has_terminal():
            walk(decider, waiting)
            return
        submission, offline = waiting[0], True
    found = review(store, decider.who, submission, offline=offline)
    say_review(found)
    say_next_steps(found, actor)
    result(found.as_json())
