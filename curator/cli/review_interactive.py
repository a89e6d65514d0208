"""The walks through the inbox and through the stale claims."""

from typing import Any

import click

from curator.cli.options import Decider
from curator.cli.output import has_terminal, result, say, say_claims, say_repairs
from curator.cli.review_text import accept_draft, discard_draft, say_draft, say_review
from curator.cli.terminal import warn
from curator.curation.review import Review, end_review, review
from curator.errors import CurateError, Refused
from curator.evidence.repair import Repair
from curator.model.claim import Claim
from curator.reader import Reader
from curator.reports.waiting import ShownDraft, stale_claims
from curator.submit.inbox import InboxFilter


def walk(decider: Decider, waiting: list[str | ShownDraft]) -> None:
    try:
        for number, each in enumerate(waiting, 1):
            say(f"\n--- {number} of {len(waiting)} ---", dim=True)
            if not (_settle_draft(decider, each) if isinstance(each, ShownDraft) else _settle(decider, each)):
                break
    finally:
        end_review(decider.store, decider.who)


def walk_stale(decider: Decider, wanted: InboxFilter) -> None:
    """Shows each broken or doubted claim with what changed and, on a terminal, asks what to do."""
    with Reader(decider.store) as reader:
        stale = [(claim, reader.repairs(claim)) for claim in stale_claims(decider.store, wanted)]
    result([claim.as_json() | {"repairs": [each.as_json() for each in found]} for claim, found in stale])
    for number, (claim, repairs) in enumerate(stale, 1):
        say(f"\n--- {number} of {len(stale)} ---", dim=True)
        say_claims([claim])
        say_repairs(repairs)
        if not has_terminal():
            named = f"--as {decider.who.actor} {claim.short_id}"
            quote = " --file PATH --quote TEXT" * (not claim.doubt)
            say(f"\nNext, one of:\n  curate confirm {named}{quote}")
            say(f"  curate supersede {named} --claim TEXT --file PATH --quote TEXT\n  curate archive {named}")
        elif not _mend(decider, claim, repairs):
            break
    if not stale:
        say("No claim is broken or in doubt.")


def _mend(decider: Decider, claim: Claim, repairs: list[Repair]) -> bool:
    """Asks until this one is decided or skipped. False to quit."""
    while (key := _choose(["true still", "replace", "archive", "skip", "quit"])) not in "sq":
        try:
            if key == "a":
                decider.step("archive", claims=[claim.id], reason=claim.why)
                return True
            text = click.prompt("What is true now") if key == "r" else ""
            new = {each.number: each.replacement or _asked_quote(each) for each in repairs if each.is_broken}
            evidence = [new.get(number, item) for number, item in enumerate(claim.evidence)]
            if text:
                decider.step("supersede", claims=[claim.id], claim={"text": text, "evidence": evidence})
            else:
                decider.step("confirm", claims=[claim.id], evidence=evidence if new else None)
            return True
        except CurateError as error:
            warn(str(error))
    return key == "s"


def _asked_quote(repair: Repair) -> dict[str, str]:
    return {"file": click.prompt("The file that shows it", repair.path), "quote": click.prompt("Its words")}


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
