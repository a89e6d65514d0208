"""Checks claims as they are shown: what has expired, and what fails in the reader's own checkout.

Hooks load this module. It runs no command, and starts git only for a file that is missing from the index.
"""

from __future__ import annotations

import os

from curator.evidence.expiry import Expiry
from curator.evidence.kinds import IN_FILES, checks_once_held, cited_path, is_on_another_host, kind_of
from curator.model.claim import ACTIVE, UNCONFIRMED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from curator.evidence.kinds import Evidence
    from curator.model.claim import Claim
    from curator.system.location import Store
    from curator.system.projects import Project


def recheck(
    claims: list[Claim],
    checkout: Project | None,
    project: str,
    host: str,
    expiry_days: int,
    now: float | None = None,
    *,
    store: Store | None = None,
) -> list[Claim]:
    """The same claims in the same order, with those that no longer stand made UNCONFIRMED.

    Pass `store`: answers that needed git or a TOML or YAML parser are then kept there, and cost a few `stat`
    calls the next time. It also says whether a folder outside git is one that the owner listed.
    """
    expiry = Expiry(expiry_days, now)
    checked, here = list(claims), (project, *(checkout.earlier_names if checkout else ()))
    cited: list[tuple[str, int, Evidence]] = []
    for number, claim in enumerate(claims):
        if claim.state != ACTIVE:
            continue
        if reason := expiry.reason(claim):
            checked[number] = claim.replace(state=UNCONFIRMED, cause="expired", reason=reason)
        elif claim.kind == "fact" and claim.project in here and not is_on_another_host(claim, host):
            cited += [
                (cited_path(item), number, item) for item in claim.evidence if kind_of(item) in IN_FILES
            ]
    if cited and checkout and (checkout.git_dir or _is_listed(checkout, store)):
        from curator.evidence.work_tree import Glance

        glance = Glance(checkout, store)
        for _, number, item in sorted(cited, key=lambda each: each[0]):
            claim = checked[number]
            if claim.state == ACTIVE and (fault := glance.fault(item, checks_once_held(claim))):
                reason = f"in this checkout, {fault}"
                checked[number] = claim.replace(state=UNCONFIRMED, cause="broken", reason=reason)
        glance.save()
    return checked


def _is_listed(folder: Project, store: Store | None) -> bool:
    roots = store.settings["roots"] if store else []
    return any(os.path.realpath(os.path.expanduser(root)) == folder.root for root in roots)
