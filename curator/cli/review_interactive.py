"""The walk through the inbox on a terminal."""

from typing import Any

import click

from curator.cli.options import Decider
from curator.cli.output import say
from curator.cli.review_text import accept_draft, discard_draft, say_draft, say_review
from curator.cli.terminal import warn
from curator.curation.review import Review, end_review, review
from curator.errors import CurateError, Refused
from curator.reports.waiting import ShownDraft


def walk(decider: Decider, waiting: list[str | ShownDraft]) -> None:
    try:
        for number, each in enumerate(waiting, 1):
            say(f"\n--- {number} of {len(waiting)} ---", dim=True)
            if not (_settle_draft(decider, each) if isinstance(each, ShownDraft) else _settle(decider, each)):
                break
    finally:
        end_review(decider.store, decider.who)


def _choose(choices: list[str]) -> str:
    """The first letter of the one that the user picks."""
    question = "\n" + ", ".join(f"[{choice[0]}]{choice[1:]}" for choice in choices)
    keys = click.Choice([choice[0] for choice in choices], case_sensitive=False)
    return str(click.prompt(question, type=keys, show_choices=False))


def _settle_draft(decider: Decider, shown: ShownDraft) -> bool:
    """An accepted draft is reviewed at once, as the submission that it has become. False to quit."""
    store, actor, draft = decider.store, decider.who.actor, shown.draft
    say_draft(shown)
    while (key := _choose(["accept into the inbox", "discard", "skip", "quit"])) not in "sq":
        try:
            if key == "d":
                discard_draft(store, actor, draft)
                return True
            submission = accept_draft(store, actor, draft)
        except CurateError as error:
            warn(str(error))
        else:
            return _settle(decider, submission) if submission else True
    return key == "s"


def _settle(decider: Decider, submission: str) -> bool:
    """Ask until this one is decided or skipped. False to quit."""
    edited_text = None
    while True:
        found = review(decider.store, decider.who, submission, offline=True)
        if found.item.row.state != "pending":
            return True
        say_review(found, decider.store)
        choices = ["accept", "verified", "edit", "reject", "skip", "quit"]
        choices[1:1] = ["take evidence"] if any(each.proposals for each in found.claims) else []
        key = _choose(choices)
        if key in "sq":
            return key == "s"
        try:
            if key == "r":
                decider.step("reject", submission=submission, reason=click.prompt("Why"))
            elif key == "e":
                edited_text = click.edit(edited_text or _editable(found), extension=".md") or edited_text
                decider.step("promote", submission=submission, **_edits(found, edited_text))
            else:
                verified = click.prompt("How did you verify it") if key == "v" else ""
                decider.step("promote", submission=submission, verified=verified, take_evidence=key == "t")
            return True
        except CurateError as error:
            warn(str(error))


def _editable(found: Review) -> str:
    from validator import compose

    claims = {
        str(n): claim.model_dump(mode="json", exclude_defaults=True)
        for n, claim in enumerate(found.item.proposed, 1)
    }
    return compose(
        claims, "Edit the claims above, and delete those to leave out. Saving promotes them.\n"
    ).decode()


def _edits(found: Review, text: str | None) -> dict[str, Any]:
    from validator import frontmatter
    from validator.problems import Invalid
    from validator.submission.schema import ProposedClaim

    try:
        claims = frontmatter(text.encode()) if text else {}
    except Invalid as invalid:
        raise Refused(f"The edit cannot be read: {invalid}") from None
    if not claims:
        raise Refused("Nothing was saved, so nothing was promoted.")
    # An edit is laid over the claim, so a key that was deleted must be given its default.
    defaults = ProposedClaim(text="-").model_dump(mode="json", exclude={"text"})
    edits = {
        number: defaults | fields if isinstance(fields, dict) else fields for number, fields in claims.items()
    }
    return {"only": list(claims), "edits": edits}
