import click

from curator.cli.common import curate_command, result, say
from curator.cli.display import say_conflicts
from curator.cli.terminal import warn
from curator.model.text import counted
from curator.system.location import Store


@curate_command("sync")
@click.option("--restore", is_flag=True, help="After a rewrite of the remote: put our history back.")
@click.option("--adopt", is_flag=True, help="After a rewrite: take the remote's, and keep our unpushed work.")
def command(store: Store, restore: bool, adopt: bool) -> None:
    """Exchange submissions and decisions with the remote.

    It never prompts, forces a push or leaves a conflict marker. Where machines disagree, both sides are
    kept as UNCONFIRMED and listed.

    \b
    curate sync
    """
    from curator.upkeep.sync import sync

    if restore and adopt:
        raise click.UsageError("Give --restore or --adopt, not both.")
    done = sync(store, restore=restore, adopt=adopt)
    for note in done["notes"]:
        warn(note)
    moved = [f"{way.capitalize()} {what}." for way in ("received", "sent") if (what := _listed(done[way]))]
    say(" ".join(moved) or "In step with the remote.")
    say_conflicts(done["conflicts"])
    result(done)


def _listed(counts: dict[str, int]) -> str:
    return " and ".join(counted(count, name.removesuffix("s")) for name, count in counts.items() if count)
