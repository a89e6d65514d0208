import click

from curator.cli.common import curate_command, result, say
from curator.system.location import Store


@curate_command("lease")
@click.option("--break", "end", is_flag=True, help="Clear it, whoever holds it.")
def command(store: Store, end: bool) -> None:
    """Show who is reviewing on this machine.

    \b
    curate lease
    curate lease --break
    """
    from curator.store import lease
    from curator.system.locks import locked

    store.head()
    held = lease.current(store)
    if held and end:
        with locked(store):
            lease.release(store)
        say(f"The lease of {held.actor} is cleared.")
    else:
        say(f"{held}." if held else "Nobody holds the lease.")
    result(held.as_json() if held and not end else None)
