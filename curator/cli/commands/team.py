"""The commands for a team's store: `team` and `move`."""

import click

from curator.cli import options
from curator.cli.options import Decider, curate_command, decision_command, project_named
from curator.cli.output import result, say
from curator.cli.terminal import warn
from curator.model.text import counted
from curator.system.location import Store

project_argument = click.argument("project", default=".", metavar="[PROJECT]")


@click.group("team")
def team_command() -> None:
    """Keep a team's memory beside your own.

    Agents read all connected stores as one. Nothing of yours reaches a team until you share its project or
    move it there.

    \b
    curate team join git@example.org:acme/memory.git --name acme
    curate team share --as owner acme
    """


@team_command.add_command
@curate_command("join")
@click.argument("url")
@click.option("--name", default="", metavar="NAME", help="Its name here. Default: the repository's.")
def join_command(store: Store, url: str, name: str) -> None:
    """Connect a team's store, or start one on an empty remote.

    It shares nothing of yours. A project that the team shares already goes there from now on.

    \b
    curate team join git@example.org:acme/memory.git --name acme
    """
    from curator.upkeep.team import join

    team, notes = join(store, url, name)
    warn(*notes)
    say(f"Connected the team {team.name}, with {counted(team.claims, 'claim')}.", bold=True)
    say(f"It can be read by {team.readers}. Your personal store stays apart.")
    if team.shared:
        say(f"New submissions about these projects go there, unless --private: {', '.join(team.shared)}")
    else:
        say(f"\nNext, in a project of the team's: curate team share --as owner {team.name}")
    result(team.as_json() | {"notes": notes})


@team_command.add_command
@decision_command("share")
@click.argument("name")
@project_argument
def share_command(decider: Decider, name: str, project: str) -> None:
    """Send a project's new submissions to a team, for every member.

    PROJECT is a checkout, a name or a remote's address; by default the one you are in. What is stored
    already stays where it is, and so do private submissions and those of another scope.

    \b
    curate team share --as owner acme
    """
    _set_sharing(decider, name, project, shared=True)


@team_command.add_command
@decision_command("unshare")
@click.argument("name")
@project_argument
def unshare_command(decider: Decider, name: str, project: str) -> None:
    """Keep a project's new submissions in each member's personal store again.

    The team keeps the claims that it has.

    \b
    curate team unshare --as owner acme
    """
    _set_sharing(decider, name, project, shared=False)


def _set_sharing(decider: Decider, name: str, typed: str, *, shared: bool) -> None:
    from curator.upkeep.team import share

    project = project_named(typed)
    decider.say(share(decider.store, decider.who, name, project, shared=shared, **decider.manner))


@team_command.add_command
@curate_command("list")
def list_command(store: Store) -> None:
    """List the connected stores, who can read each, and the shared projects.

    \b
    curate team list
    """
    from curator.upkeep.team import describe_store

    problems: list[str] = []
    stores = store.personal.in_each(describe_store, problems)
    warn(*problems)
    for each in stores:
        say(f"{each.name}: {counted(each.claims, 'claim')}, read by {each.readers}", bold=True)
        say(f"  {each.path}", dim=True)
        for project in each.shared:
            say(f"  shares {project}")
    result(stores)


@team_command.add_command
@curate_command("leave")
@click.argument("name")
@options.flag("--force", help="Leave although work is unpushed, and lose that work.")
def leave_command(store: Store, name: str, force: bool) -> None:
    """Disconnect a team's store, and delete this machine's copy.

    \b
    curate team leave acme
    """
    from curator.upkeep.team import leave

    leave(store, name, force=force)
    say(f"Left the team {name}. Its remote keeps all that was pushed, and `curate team join` brings it back.")
    result({"name": name})


@decision_command("move")
@options.claims_argument
@click.option("--to", required=True, metavar="NAME", help="A team, or `personal`.")
def move_command(decider: Decider, claims: tuple[str, ...], to: str) -> None:
    """Take claims to another store.

    They keep their ids and their verification. Their submissions and history stay behind.

    \b
    curate move --as owner 91c0d4 7be215 --to acme
    """
    from curator.curation.move import move

    decider.say(move(decider.store, decider.who, list(claims), to, **decider.manner))
