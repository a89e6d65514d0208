import click

from curator.cli.common import curate_command, result, say
from curator.cli.terminal import warn
from curator.model.text import counted
from curator.system.location import Store


@curate_command("verify")
@click.option(
    "--since", default="", metavar="COMMIT", help="Judge history from here on; mended damage fails too."
)
@click.option(
    "--repair", is_flag=True, help="First rebuild the cache, the generated files and the git hooks."
)
def command(store: Store, since: str, repair: bool) -> None:
    """Check every file, link and commit of the store.

    It trusts no cache, and exits 1 if it finds damage.

    \b
    curate verify
    curate verify --since HEAD~1
    """
    from curator.store.verify import verify

    audit = verify(store, since=since, mend=repair)
    for note in audit.notes:
        warn(note)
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
