from curator.cli.common import curate_command, result, say
from curator.system.location import Store
from curator.upkeep.background import run_background


@curate_command("background", hidden=True)
def command(store: Store) -> None:
    """Sync, and do the unattended jobs that are switched on. Hooks start this.

    \b
    curate background
    """
    outcomes = run_background(store)
    result(outcomes)
    for job, outcome in outcomes.items():
        say(f"{job}: {outcome['error'] or 'done'}")
