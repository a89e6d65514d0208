import click

from curator.cli.common import curate_command, result, say
from curator.system.location import Store


@curate_command("demo")
@click.option(
    "--keep", type=click.Path(file_okay=False), metavar="DIR", help="Work in this new folder, and keep it."
)
def command(_: Store, keep: str | None) -> None:
    """See the whole workflow in a scratch folder.

    It runs the real commands for two machines and a remote, and touches nothing of yours.

    \b
    curate demo
    """
    import os
    import tempfile

    from curator.cli.demo import run_demo
    from curator.errors import Refused

    if keep and os.path.isdir(keep) and os.listdir(keep):
        raise Refused(f"{keep} is not empty.", "Name a new folder.")
    with tempfile.TemporaryDirectory(prefix="curate-demo-") as scratch:
        steps = run_demo(os.path.realpath(keep or scratch))
    say(f"The demo's files are in {keep}." if keep else "The scratch folder is removed.")
    say("For a store of your own: `curate init`, then `curate install`.")
    result(steps)
