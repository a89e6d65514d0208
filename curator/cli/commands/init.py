import click

from curator.cli.common import curate_command, result, say
from curator.cli.terminal import warn
from curator.system.location import Store


@curate_command("init")
@click.option("--remote", default="", metavar="URL", help="A git repository: empty, or holding your store.")
@click.option("--curator", default="", metavar="ACTOR", help="Who curates a new store. Default: codex.")
def command(store: Store, remote: str, curator: str) -> None:
    """Create a store, or join the one on a remote.

    On an existing store it sets the remote, and puts this machine's git hooks and settings right.

    \b
    curate init
    curate init --remote git@example.org:me/memory.git
    """
    from curator.upkeep.init import init

    done = init(store, remote, curator)
    for note in done["notes"]:
        warn(note)
    opening = {
        "created": "Created a store at",
        "joined": "Joined the store, now at",
        "existing": "The store is ready at",
    }
    say(f"{opening[done['outcome']]} {done['store']}", bold=True)
    say(f"Remote: {done['remote'] or 'none yet (`curate init --remote URL` adds one)'}")
    say(f"Actors: {', '.join(f'{name} ({role})' for name, role in sorted(done['actors'].items()))}")
    if done["outcome"] != "existing":
        say("\nNext: `curate install` connects your agents; `curate import --as owner` brings their memory.")
    result(done)
