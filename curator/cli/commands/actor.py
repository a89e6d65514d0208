import click

from curator.cache.open import open_cache
from curator.cli.common import curate_command, offline_option, result, say
from curator.cli.deciding import Decider, reason_option
from curator.model.roles import ROLES
from curator.system.location import Store


@curate_command("actor")
@click.argument("name", required=False)
@click.argument("role", required=False, type=click.Choice([*ROLES, "none"]))
@click.option("--as", "actor", metavar="ACTOR", help="Who is acting; a change needs an owner.")
@reason_option
@offline_option
def command(
    store: Store, name: str | None, role: str | None, actor: str | None, reason: str, offline: bool
) -> None:
    """List the actors, or give one a role.

    The role `none` removes an actor. A name is a declaration, not a login.

    \b
    curate actor
    curate actor --as owner claude curator
    """
    if name is None:
        with open_cache(store) as cache:
            roles = cache.register("role")
        for each, its_role in sorted(roles.items()):
            say(f"{each:<12} {its_role}")
        result(roles)
    elif role is None or actor is None:
        raise click.UsageError("Changing a role takes --as OWNER, a name and a role.")
    else:
        Decider(store, actor, offline).step(
            "actor", roles={name: "" if role == "none" else role}, reason=reason
        )
