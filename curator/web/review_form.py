"""From the fields of a review's form to the step that promotes."""

from typing import Any

from starlette.datastructures import QueryParams

from curator.errors import Refused
from curator.model.plan import Promote, checked
from curator.model.text import one_line, printable
from curator.submit.submission import StoredSubmission
from validator.submission.schema import ProposedClaim

_EDITABLE = ("text", "kind", "topic", "scope", "tier", "key", "valid_until", "when", "detail")


def promotion_of(item: StoredSubmission, form: QueryParams) -> Promote:
    """A claim's fields are named `1.text`, `1.kind` and so on. Only those that were changed are edits."""
    numbered = dict(enumerate(item.proposed, 1))
    taken = [number for number in numbered if str(number) in form.getlist("take")]
    if not taken:
        raise Refused("No claim is ticked.", "Tick the claims to promote, or reject the submission.")
    edits = {number: _edit(numbered[number], form, f"{number}.") for number in taken}
    return checked(
        Promote,
        submission=item.id,
        only=taken if len(taken) < len(numbered) else [],
        edits={number: fields for number, fields in edits.items() if fields},
        **promotion_options(form),
    )


def promotion_options(form: QueryParams) -> dict[str, Any]:
    return {"verified": form.get("verified", ""), "take_evidence": "take_evidence" in form}


def unknown_form() -> Refused:
    return Refused("That is not a form of this page.", "Load the page again.")


def _edit(claim: ProposedClaim, form: QueryParams, prefix: str) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name in _EDITABLE:
        tidy = one_line if name == "text" else _as_shown
        if (typed := form.get(prefix + name)) is not None and tidy(typed) != tidy(str(getattr(claim, name))):
            fields[name] = tidy(typed)
    if (lines := form.get(f"{prefix}aliases")) is not None:
        aliases = [alias for line in lines.splitlines() if (alias := one_line(line))]
        fields |= {"aliases": aliases} if aliases != list(map(one_line, claim.aliases)) else {}
    if f"{prefix}replaces" in form:
        replaces = list(dict.fromkeys(" ".join(form.getlist(f"{prefix}replaces")).replace(",", " ").split()))
        fields |= {"replaces": replaces} if replaces != claim.replaces else {}
    return fields


def _as_shown(text: str) -> str:
    """A browser gives line ends back as CRLF."""
    return printable(text).strip()
