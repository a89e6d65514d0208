"""Who may do what. Roles are checked when writing, never in the fold."""

from collections.abc import Mapping

from curator.errors import Refused

ROLES = ("submitter", "curator", "owner")
# This actor is always an owner, so that no merge can leave a store without one.
OWNER = "owner"
ROUTINE = "routine"  # The curator that `install` names for promotion in the background.
OWNER_SUBJECTS = ("role", "allow", "file")


def may(role: str | None, needed: str) -> bool:
    return role in ROLES and ROLES.index(role) >= ROLES.index(needed)


def require_role(roles: Mapping[str, str], actor: str, needed: str) -> None:
    if may(roles.get(actor), needed):
        return
    able = ", ".join(sorted(name for name, role in roles.items() if may(role, needed)))
    if actor not in roles:
        raise Refused(
            f"There is no actor {actor!r}. These may do this: {able}.",
            "The owner adds one with `curate actor --as owner NAME ROLE`.",
        )
    raise Refused(
        f"{actor} is a {roles[actor]}, and this takes the {needed} role, which these have: {able}.",
        "Leave it to one of them. Any actor can propose a change with `curate submit`.",
    )
