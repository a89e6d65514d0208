"""The steps that set one value: a role, an alias, an overruled finding or a dismissal."""

from __future__ import annotations

from collections.abc import Mapping

from curator.errors import Refused
from curator.memory.plan import Alias, Allow, Dismiss, SetRoles
from curator.memory.record import Change
from curator.memory.roles import OWNER
from curator.memory.text import one_line
from curator.workflow.steps.desk import Desk


def set_roles(desk: Desk, step: SetRoles) -> list[Change]:
    if step.roles.get(OWNER, "owner") != "owner":
        raise Refused(f"The actor {OWNER} is always an owner, so that a store never lacks one.")
    return _set(desk, "role", {name: role for name, role in step.roles.items() if name != OWNER}, step.reason)


def alias(desk: Desk, step: Alias) -> list[Change]:
    project, of = one_line(step.project), one_line(step.of)
    if of and project in (of, desk.aliases.get(of)):
        raise Refused(f"{of} is {project} already.")
    return _set(desk, "alias", {project: of}, step.reason)


def allow(desk: Desk, step: Allow) -> list[Change]:
    return _set(desk, "allow", dict.fromkeys(step.fingerprints, "allowed"), step.reason)


def dismiss(desk: Desk, step: Dismiss) -> list[Change]:
    from curator.workflow.suggest import require_suggestion_names

    require_suggestion_names(desk.cache, step.suggestions)
    return _set(desk, "dismiss", dict.fromkeys(step.suggestions, "dismissed"), step.reason)


def _set(desk: Desk, kind: str, values: Mapping[str, str], reason: str) -> list[Change]:
    """Setting a value again is how a disagreement about it is settled."""
    now = desk.cache.register(kind)
    disputed = desk.cache.column("SELECT name FROM registers WHERE kind = ? AND rivals != ''", kind)
    return [
        Change(subject=f"{kind}:{name}", outcome=value, reason=reason)
        for name, value in values.items()
        if now.get(name, "") != value or name in disputed
    ]
