"""What may enter a team's store. `store.transaction` asks this of every submission and record."""

from collections.abc import Container

from curator.model.claim import OWN_SCOPES
from curator.model.record import Record
from validator.submission.schema import Submission


def why_submission_stays_personal(submission: Submission, project: str, shared: Container[str]) -> str:
    """The reason to keep it from a team that shares these projects; empty if there is none."""
    if submission.private:
        return "it is private"
    if project not in shared:
        return f"the project {project} is not shared there"
    scopes = {claim.scope for claim in submission.claims} - {"project"}
    return f"it has a claim of {min(scopes)} scope" if scopes else ""


def why_record_stays_personal(record: Record, present: Container[tuple[str, str]]) -> str:
    """The reason to keep it from a team that has these claims, each an id and a scope; empty if none."""
    for change in record.changes if record.action != "move" else ():
        if (
            change.claim
            and change.claim.scope in OWN_SCOPES
            and (change.name, change.claim.scope) not in present
        ):
            return f"it makes a claim of {change.claim.scope} scope"
    return ""
