import os
import sys

import click

from curator.errors import Refused
from curator.publish.refresh import refresh_blocks_quietly
from curator.system.location import Store

_MOST_LISTED = 50


@click.command("git-hook", hidden=True)
@click.argument("name", type=click.Choice(["pre-commit", "pre-merge-commit", "post-merge", "pre-receive"]))
def command(name: str) -> None:
    """What the store's git hooks run."""
    from curator.cache.open import open_cache
    from curator.store.verify import check_push, check_staged
    from curator.system.git import Git

    store = Store(
        os.getcwd(), hook_git_dir=Git(".", keep_environment=True).text("rev-parse", "--absolute-git-dir")
    )
    if name == "post-merge":
        open_cache(store).db.close()  # So that the next agent hook finds the cache ready.
        refresh_blocks_quietly(store)
        return
    found = check_push(store, sys.stdin.read()) if name == "pre-receive" else check_staged(store)
    if found:
        listed = "".join(f"\n  {damage}" for damage in found[:_MOST_LISTED])
        raise Refused(
            f"curate refuses this {'push' if name == 'pre-receive' else 'commit'}:{listed}",
            "By hand, only a new, valid file in inbox/pending/ may be added. Use curate for the rest, "
            "and `curate sync` to merge.",
        )
