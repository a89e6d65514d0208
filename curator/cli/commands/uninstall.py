from curator.cli.installing import agent_option, diff_option, dry_run_option, say_changes
from curator.cli.options import curate_command
from curator.cli.output import result, say
from curator.hooks.dispatch import AGENTS
from curator.system.location import Store


@curate_command("uninstall")
@agent_option
@dry_run_option
@diff_option
def command(store: Store, names: tuple[str, ...], dry_run: bool, diff: bool) -> None:
    """Disconnect the agents, and leave the store as it is.

    Takes back what `curate install` added to the agents' files, and nothing else.

    \b
    curate uninstall --dry-run
    """
    from curator.install.agents import find_agents
    from curator.install.installer import uninstall

    report = uninstall(store, find_agents(names or AGENTS), dry_run=dry_run)
    result(report.as_json() | {"dry_run": dry_run})
    say_changes(report, dry_run=dry_run, diff=diff)
    if not report.changes:
        say("The agents' files hold nothing of curate's.")
    elif store.exists() and not dry_run:
        say(f"Your memory is still in {store.path}")
    for note in report.notes:
        say(note, fg="yellow")
