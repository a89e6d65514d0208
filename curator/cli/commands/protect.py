import os

import click

from curator.cli.common import curate_command, result, say
from curator.errors import Refused
from curator.system.location import Store


@curate_command("protect")
@click.argument("repository", type=click.Path(file_okay=False))
def command(_: Store, repository: str) -> None:
    """Make a bare repository check every push.

    Run it on the machine that holds the remote. Its pre-receive hook makes the checks of the store's
    pre-commit hook, and git is set to refuse a rewrite.

    \b
    curate protect /srv/git/memory.git
    """
    from curator.store import setup

    if not setup.is_bare(repository):
        raise Refused(
            f"{repository} is not a bare git repository.", "Make one with `git init --bare FOLDER`."
        )
    hook = setup.protect(os.path.abspath(repository))
    say(f"Installed {hook}")
    result({"hook": hook})
