from pathlib import Path

import click

from curator.cli.installing import agent_option, diff_option, dry_run_option, say_changes
from curator.cli.options import curate_command
from curator.cli.output import result, say
from curator.errors import Refused
from curator.system.location import Store


@curate_command("install")
@agent_option
@click.option("--trust-codex-hooks", "trust", is_flag=True, help="Trust curate's hooks in Codex for you.")
@click.option("--block/--no-block", default=None, help="Keep tier 1 claims in your CLAUDE.md and AGENTS.md.")
@click.option(
    "--block-in",
    "project_files",
    multiple=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="Keep a project's tier 1 claims in this file of that project.",
)
@click.option("--maintain-as", metavar="ACTOR", help='Run `maintain` daily as this curator; "" stops it.')
@click.option("--import-as", metavar="ACTOR", help='Keep importing native memory as this actor; "" stops it.')
@dry_run_option
@diff_option
def command(
    store: Store,
    names: tuple[str, ...],
    trust: bool,
    block: bool | None,
    project_files: tuple[Path, ...],
    dry_run: bool,
    diff: bool,
    **actors: str | None,
) -> None:
    """Connect Claude Code and Codex: hooks, MCP server and skill.

    It backs up each file and changes only its own entries. Run it again after you move curate or the store.

    \b
    curate install
    curate install --trust-codex-hooks --maintain-as codex
    """
    from curator.install.agents import find_agents
    from curator.install.installer import Wishes, install
    from curator.install.store_setup import check_store, set_up_store

    if block is False and project_files:
        raise click.UsageError("--no-block and --block-in contradict each other.")
    agents = find_agents(names)
    settings = {name: actor for name, actor in actors.items() if actor is not None}
    notes = check_store(store, agents, settings)
    if not agents:
        raise Refused(
            "Neither Claude Code nor Codex has a configuration folder here.",
            "Start the agent once, or name it with --agent claude or --agent codex.",
        )
    wishes = Wishes(trust, block, tuple(path.absolute() for path in project_files))
    report = install(store, agents, wishes, dry_run=dry_run)
    in_store = set_up_store(store, settings, dry_run=dry_run)
    report.notes.extend(notes)
    result(
        report.as_json() | {"agents": [each.name for each in agents], "store": in_store, "dry_run": dry_run}
    )
    say_changes(report, dry_run=dry_run, diff=diff)
    if in_store:
        say(f"{'Would update' if dry_run else 'Updated'} the store: {', '.join(in_store)}")
    titles = " and ".join(agent.title for agent in agents)
    if not (report.changes or in_store):
        say(f"Already set up for {titles}.")
    elif not dry_run:
        say(f"\nSet up for new sessions of {titles}. `curate doctor` checks it.")
    for note in report.notes:
        say(note, fg="yellow")
