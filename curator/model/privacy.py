"""What may enter a team's store. `store.transaction` asks this of every submission and record."""

import re
from collections.abc import Container

from curator.model.claim import OWN_SCOPES
from curator.model.record import Record
from validator.submission.schema import DENIALS, Submission

_AUDIENCE_KEYS = ("visibility", "audience", "store", "tags")


def why_submission_stays_personal(submission: Submission, project: str, shared: Container[str]) -> str:
    """The reason to keep it from a team that shares these projects; empty if there is none."""
    if is_private(submission):
        return "it is private"
    if project not in shared:
        return f"the project {project} is not shared there"
    scopes = {claim.scope for claim in submission.claims} - {"project"}
    return f"it has a claim of {min(scopes)} scope" if scopes else ""


def why_record_stays_personal(record: Record, present: Container[tuple[str, str]]) -> str:
    """The reason to keep it from a team that has these claims, each an id and a scope; empty if none."""
    for change in record.changes if record.action != "move" else ():
        scope = change.claim.scope if change.claim else ""
        if scope in OWN_SCOPES and (change.name, scope) not in present:
            return f"it makes a claim of {scope} scope"
    return ""


def is_private(submission: Submission) -> bool:
    return submission.private or any(map(_asks_for_privacy, (submission.model_extra or {}).items()))


def _asks_for_privacy(unknown: tuple[str, object]) -> bool:
    """Whether a key that the schema lacks was meant to, as `Private: true` or `scope: user` at the top."""
    key, value = (str(part).strip().lower() for part in unknown)
    if key.startswith(("shar", "public")):
        return value in DENIALS
    if key == "scope":
        return value != "project"
    said = value if key in _AUDIENCE_KEYS else key
    return value not in DENIALS and bool(re.search("priv|personal|confidential", said))
