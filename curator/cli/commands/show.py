import json
from typing import Any

import click

from curator.cli.common import curate_command, result, say
from curator.cli.completing import claim_ids
from curator.cli.display import moment, say_claims, say_conflicts, say_event
from curator.evidence.kinds import label_of
from curator.model.claim import SHORT_ID, Claim
from curator.model.text import one_line
from curator.system.location import Store

_RELATIVES = {"replacements": "Replaced by", "replaced": "It replaced", "claims": "Its claims"}


@curate_command("show")
@click.argument("typed", metavar="ID", shell_complete=claim_ids)
def command(store: Store, typed: str) -> None:
    """Tell the whole story of a claim, submission or record.

    \b
    curate show 91c0d4
    """
    from curator.reports.show import show

    story = show(store, typed)
    result(story)
    if story["type"] == "claim":
        _say_claim(story)
    elif story["type"] == "submission":
        say(f"Submission {story['id']} ({story['state']})\n", bold=True)
        for line in story["content"].splitlines():
            say(f"  | {line}")
    for name, title in _RELATIVES.items():
        if story.get(name):
            say(f"\n{title}", bold=True)
            say_claims((Claim(**fields) for fields in story[name]), indent="  ")
    say_conflicts(story.get("conflicts", []))
    say("\nHistory", bold=True)
    for event in story["history"]:
        say_event(event, with_text=story["type"] == "record", indent="  ")


def _say_claim(story: dict[str, Any]) -> None:
    claim = Claim(**story)
    say(f"{one_line(claim.text)}\n", bold=True)
    how = claim.verified_how or "its checks held"
    fields = [
        ("Id", claim.id),
        ("State", claim.state + (f" ({claim.reason})" if claim.reason else "")),
        ("Here", story["doubt_here"] and f"UNCONFIRMED ({story['doubt_here']})"),
        ("Kind", f"{claim.kind}, topic {claim.topic}, {claim.scope} scope, tier {claim.tier}"),
        ("Project", claim.project),
        *((name.replace("_", " ").capitalize(), story[name]) for name in ("key", "when", "valid_until")),
        ("Aliases", ", ".join(claim.aliases)),
        ("Submitted", claim.submission and f"by {claim.submitted_by} in {claim.submission[:SHORT_ID]}"),
        ("Verified", claim.verified_at and f"on {claim.verified_on}, {moment(claim.verified_at)}: {how}"),
        *(("Evidence", _evidence(item)) for item in claim.evidence),
        ("Seen on", claim.evidence_host),
        ("Rule", claim.rule and json.dumps(claim.rule, ensure_ascii=False)),
        ("Record", claim.record),
    ]
    for label, value in fields:
        if value:
            say(f"  {label:<12}{one_line(value)}")
    if claim.detail:
        say()
        for line in claim.detail.splitlines():
            say(f"  | {line}")


def _evidence(item: dict[str, Any]) -> str:
    return label_of(item) + "".join(
        f": {item[key]}" for key in ("quote", "equals", "contains") if item.get(key)
    )
