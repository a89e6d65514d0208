import click

from curator.cache.open import open_cache
from curator.cli.common import curate_command, offline_option, result, say
from curator.cli.deciding import Decider, reason_option
from curator.system.location import Store


@curate_command("alias")
@click.argument("project", required=False)
@click.argument("of", required=False, metavar="[SAME_AS]")
@click.option("--remove", is_flag=True, help="Make the project one of its own again.")
@click.option("--as", "actor", metavar="ACTOR", help="Who is acting; a change needs a curator.")
@reason_option
@offline_option
def command(
    store: Store,
    project: str | None,
    of: str | None,
    remove: bool,
    actor: str | None,
    reason: str,
    offline: bool,
) -> None:
    """Join a fork or a moved remote to its project.

    The claims of both are then kept under the second name. A project is given as its name, its remote's
    address or a checkout's folder. With no argument, the aliases are listed.

    \b
    curate alias --as codex github.com/me/shop github.com/acme/shop
    curate alias --as codex github.com/me/shop --remove
    """
    if project is None and not remove:
        with open_cache(store) as cache:
            aliases = cache.register("alias")
        say("\n".join(f"{name} is {aliases[name]}" for name in sorted(aliases)) or "There are no aliases.")
        result(aliases)
    elif not project or actor is None or bool(of) == remove:
        raise click.UsageError("A change takes --as ACTOR, a project, and another project or --remove.")
    else:
        Decider(store, actor, offline).step(
            "alias", project=_name_of(project), of=_name_of(of) if of else "", reason=reason
        )


def _name_of(typed: str) -> str:
    import os

    from curator.system.projects import identify, normalise_remote

    path = os.path.expanduser(typed.strip())
    if os.path.isdir(path):
        return identify(path).name
    is_address = ":" in path.partition("/")[0] or path.startswith(("/", "."))
    return normalise_remote(path if is_address else f"https://{path}", os.getcwd()).rstrip("/")
