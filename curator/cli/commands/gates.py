from collections.abc import Iterable
from typing import Any

import click

from curator.cli.options import curate_command
from curator.cli.output import result, say
from curator.model.claim import SHORT_ID
from curator.model.text import counted, one_line
from curator.system.location import Store

_MODES = {
    "off": "Gates are off. `curate config mode audit_only` switches them on.",
    "audit_only": "Rules tell the agent and refuse nothing. `curate config mode blocking` lets them refuse.",
    "blocking": "Rules with `on_hit: block` refuse.",
}
_ROWS = 20


@curate_command("gates")
@click.option("--days", type=click.IntRange(1, 365), default=30, metavar="N", help="Default: 30.")
@click.option("--test", is_flag=True, help="Run every rule on its own examples. Exits 1 if one fails.")
@click.option("--all", "everything", is_flag=True, help=f"Show more than {_ROWS} rows of each list.")
def command(store: Store, days: int, test: bool, everything: bool) -> None:
    """Show what the rules have caught, or test them.

    Hits on this machine are counted by rule, day and agent session. A rule that fires three times in one
    session is flagged as a likely false alarm.

    \b
    curate gates --days 7
    """
    from curator.hooks.gates import report

    if test:
        _show_tests(report.check_rules(store))
    else:
        _show_summary(report.summary(store, days), None if everything else _ROWS)


def _show_tests(rules: list[dict[str, Any]]) -> None:
    result(rules)
    failing = [rule for rule in rules if not rule["ok"]]
    for rule in failing:
        say(_named(rule), fg="red")
        for problem in rule["problems"]:
            say(f"  {problem}")
    examples = counted(sum(rule["examples"] for rule in rules), "example")
    say(f"{counted(len(rules), 'rule')} with {examples}: {len(failing)} failed.")
    if bare := sum(not rule["examples"] for rule in rules):
        say(f"{counted(bare, 'rule')} had no examples to run.")
    if failing:
        click.get_current_context().exit(1)


def _show_summary(summary: dict[str, Any], limit: int | None) -> None:
    result(summary)
    rules = summary["rules"]
    say(f"Mode: {summary['mode']}. {_MODES[summary['mode']]}")
    enforced = counted(sum(rule["enforced"] for rule in rules), "active rule")
    say(f"{enforced}; {counted(summary['hits'], 'hit')} in the last {counted(summary['days'], 'day')}.")
    if not rules:
        say("`curate import --as claude --starter` submits five general rules.")
    lists = {
        "Likely false alarms": (
            f"{_named(row)} ({row['hits']} times in {_session(row)})"
            for row in summary["likely_false_alarms"]
        ),
        "By rule": (f"{_counts(row)}  {_named(row)}" for row in summary["by_rule"]),
        "By day": (f"{_counts(row)}  {row['day']}" for row in reversed(summary["by_day"])),
        "By session": (f"{_counts(row)}  {_session(row)}" for row in reversed(summary["by_session"])),
        "Never fired": map(_named, summary["never_fired"]),
        "Not enforced": (f"{_named(rule)} ({rule['reason']})" for rule in rules if not rule["enforced"]),
    }
    for title, rows in lists.items():
        _show_list(title, rows, limit)


def _show_list(title: str, rows: Iterable[str], limit: int | None) -> None:
    lines = list(rows)
    if lines:
        say(f"\n{title}", bold=True)
    for line in lines[:limit]:
        say(f"  {line}")
    if limit and len(lines) > limit:
        say(f"  and {len(lines) - limit:,} more (--all shows them)")


def _counts(row: dict[str, Any]) -> str:
    return f"{counted(row['hits'], 'hit'):>9} {row['blocked']:>4} blocked"


def _named(row: dict[str, Any]) -> str:
    return one_line(f"[{(row.get('id') or row['rule'])[:SHORT_ID]}] {row['text']}")


def _session(row: dict[str, Any]) -> str:
    return one_line(f"{row['agent']} {row['session']}")
