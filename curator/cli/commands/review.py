from __future__ import annotations

from typing import TYPE_CHECKING

import click

from curator.cli.common import actor_option, curate_command, has_terminal, offline_option, result, say
from curator.cli.completing import pending_ids
from curator.cli.deciding import Decider, filter_options
from curator.cli.display import say_claims
from curator.cli.terminal import warn
from curator.errors import Refused
from curator.model.claim import SHORT_ID
from curator.system.location import Store

if TYPE_CHECKING:
    from curator.submit.drafts import Draft
    from curator.submit.inbox import InboxFilter

_COLOURS = {"decided": "green", "asked": "cyan", "failed": "red"}


@curate_command("review")
@actor_option
@click.argument("submission", required=False, metavar="[ID]", shell_complete=pending_ids)
@click.option("--auto", is_flag=True, help="Let the model that `auto_command` names decide.")
@click.option("--accept", is_flag=True, help="Put the captured draft ID into the inbox.")
@click.option("--discard", is_flag=True, help="Delete the captured draft ID.")
@filter_options
@offline_option
def command(
    store: Store,
    actor: str,
    submission: str | None,
    auto: bool,
    accept: bool,
    discard: bool,
    source: str,
    of_kind: str | None,
    project: str,
    offline: bool,
) -> None:
    """Show a submission beside its evidence, and take the lease.

    You see each check's outcome, the topic's current claims, and the change that promotion would make.
    With no id it shows the oldest submission or, on a terminal, walks through the inbox and the drafts.

    \b
    curate review --as codex
    curate review --as codex 3f2a9c
    curate review --as codex --auto
    """
    from curator.submit.drafts import find_draft
    from curator.submit.inbox import InboxFilter

    if auto + accept + discard > 1:
        raise click.UsageError("Give only one of --auto, --accept and --discard.")
    if (accept or discard) and not submission:
        raise click.UsageError("Name the draft. `curate inbox` shows the ids.")
    decider, wanted = Decider(store, actor, offline), InboxFilter(source, of_kind or "", project)
    if auto:
        _let_model_review(decider, wanted, submission or "")
    elif submission is None:
        _review_waiting(decider, wanted)
    elif draft := find_draft(store, submission):
        _review_draft(decider, draft, accept, discard)
    elif accept or discard:
        raise Refused(
            "There is no such draft on this machine.",
            "`curate inbox --drafts` shows the ids. A submission takes `promote` or `reject`.",
        )
    else:
        _review_submission(decider, submission, offline)


def _review_waiting(decider: Decider, wanted: InboxFilter) -> None:
    from curator.cli.walking import walk
    from curator.curation.review import prepare
    from curator.submit.drafts import waiting_drafts
    from curator.submit.inbox import pending

    for note in prepare(decider.store, decider.who, offline=decider.offline):
        warn(note)
    submissions = [item.id for item in pending(decider.store, wanted).items]
    drafts = waiting_drafts(decider.store, wanted)
    if not (submissions or drafts):
        say("Nothing waits for review.")
        result(None)
    elif has_terminal():
        walk(decider, [*submissions, *drafts])
    elif submissions:
        _review_submission(decider, submissions[0], offline=True)
    else:
        _review_draft(decider, drafts[0])


def _review_submission(decider: Decider, submission: str, offline: bool) -> None:
    from curator.cli.drafts import say_question
    from curator.cli.reviewing import say_next_steps, say_review
    from curator.curation.questions import questions
    from curator.curation.review import review

    found = review(decider.store, decider.who, submission, offline=offline)
    say_review(found)
    if found.lease:
        say_question(decider.store, found.item.id)
    say_next_steps(found, decider.who.actor)
    result(found.as_json() | {"question": found.lease and questions(decider.store).get(found.item.id)})


def _review_draft(decider: Decider, draft: Draft, accept: bool = False, discard: bool = False) -> None:
    from curator.cli.drafts import accept_draft, discard_draft, say_draft
    from curator.submit.drafts import require_curator

    store, actor = decider.store, decider.who.actor
    require_curator(store, actor)
    if accept:
        result({"draft": draft.id, "id": accept_draft(store, actor, draft) or None})
    elif discard:
        discard_draft(store, actor, draft)
        result({"draft": draft.id, "id": None})
    else:
        say_draft(store, draft)
        say("\nNext, one of:")
        for option in ("--accept", "--discard"):
            say(f"  curate review --as {actor} {draft.id[:SHORT_ID]} {option}")
        result(draft.as_json() | {"state": "draft"})


def _let_model_review(decider: Decider, wanted: InboxFilter, only: str) -> None:
    from curator.curation.model_curator.reviewer import FAILED, Reviewer

    reviewer, results = Reviewer(decider.store, decider.who, offline=decider.offline), []
    for each in reviewer.run(wanted, only):
        results.append(each)
        say(f"{each.id[:SHORT_ID]}  {each.title}", bold=True)
        say(f"  {each.state}: {each.message}", fg=_COLOURS.get(each.state))
        if each.outcome:
            say_claims(each.outcome.claims, indent="  ")
            reviewer.notes += each.outcome.notes
    for note in dict.fromkeys(reviewer.notes):
        warn(note)
    if not results:
        say("Nothing waits for review.")
    result([each.as_json() for each in results])
    if any(each.state == FAILED for each in results):
        warn("What failed is still pending.")
        click.get_current_context().exit(1)
