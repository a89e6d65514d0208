"""Commands that share a store and keep it sound: sync, verify, protect, and two that hooks start."""

import os
import sys

import click

from curator.cli.options import curate_command
from curator.cli.output import result, say, say_conflicts
from curator.cli.terminal import warn
from curator.errors import Refused
from curator.model.text import counted
from curator.system.location import Store


@curate_command("sync")
@click.option("--restore", is_flag=True, help="After a rewrite of the remote: put our history back.")
@click.option("--adopt", is_flag=True, help="After a rewrite: take the remote's, and keep our unpushed work.")
def sync_command(store: Store, restore: bool, adopt: bool) -> None:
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
    warn(*done.notes)
    moved = {"Received": _listed(done.received), "Sent": _listed(done.sent)}
    say(" ".join(f"{way} {what}." for way, what in moved.items() if what) or "In step with the remote.")
    say_conflicts(done.conflicts)
    result(done.as_json())


def _listed(counts: dict[str, int]) -> str:
    return " and ".join(counted(count, name.removesuffix("s")) for name, count in counts.items() if count)


@curate_command("background", hidden=True)
def background_command(store: Store) -> None:
    """Sync, and do the unattended jobs that are switched on. Hooks start this.

    \b
    curate background
    """
    from curator.upkeep.background import run_background

    outcomes = run_background(store)
    result(outcomes)
    for job, outcome in outcomes.items():
        say(f"{job}: {outcome['error'] or 'done'}")


@curate_command("verify")
@click.option(
    "--since", default="", metavar="COMMIT", help="Judge history from here on; mended damage fails too."
)
@click.option(
    "--repair", is_flag=True, help="First rebuild the cache, the generated files and the git hooks."
)
def verify_command(store: Store, since: str, repair: bool) -> None:
    """Check every file, link and commit of the store.

    It trusts no cache, and exits 1 if it finds damage.

    \b
    curate verify
    curate verify --since HEAD~1
    """
    from curator.store.verify import verify

    audit = verify(store, since=since, mend=repair)
    warn(*audit.notes)
    for damage in audit.problems:
        say(str(damage), fg="red")
    result(
        {**audit._asdict(), "ok": not audit.problems, "problems": [each.as_json() for each in audit.problems]}
    )
    if audit.problems:
        mend = "" if repair or since else " `curate verify --repair` mends files and the cache."
        say(f"\n{counted(len(audit.problems), 'problem')}.{mend}")
        raise click.exceptions.Exit(1)
    say(
        f"The store is sound: {counted(audit.records, 'record')}, {counted(audit.submissions, 'submission')}."
    )


@curate_command("protect")
@click.argument("repository", type=click.Path(file_okay=False))
def protect_command(_: Store, repository: str) -> None:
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


_MOST_DAMAGE = 50


@click.command("git-hook", hidden=True)
@click.argument("name", type=click.Choice(["pre-commit", "pre-merge-commit", "post-merge", "pre-receive"]))
def git_hook_command(name: str) -> None:
    """What the store's git hooks run."""
    from curator.cache.open import open_cache
    from curator.publish.refresh import after_commit
    from curator.store.verify import check_push, check_staged
    from curator.system.git import Git

    store = Store(
        os.getcwd(), hook_git_dir=Git(".", keep_environment=True).text("rev-parse", "--absolute-git-dir")
    )
    if name == "post-merge":
        open_cache(store).close()  # So that the next agent hook finds the cache ready.
        after_commit(store)
        return
    found = check_push(store, sys.stdin.read()) if name == "pre-receive" else check_staged(store)
    if found:
        listed = "".join(f"\n  {damage}" for damage in found[:_MOST_DAMAGE])
        raise Refused(
            f"curate refuses this {'push' if name == 'pre-receive' else 'commit'}:{listed}",
            "By hand, only a new, valid file in inbox/pending/ may be added. Use curate for the rest, "
            "and `curate sync` to merge.",
        )
