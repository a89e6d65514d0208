"""Drops records for good, and carries on everything in them but the redacted text."""

from collections.abc import Collection, Mapping

from curator.memory.masking import masked
from curator.memory.record import Carried, Change, Record, stamp_of


def carry(
    records: Mapping[str, Record],
    subjects: Collection[str],
    allowed: Collection[str],
    keep_words: bool = True,
) -> list[Carried]:
    """Copies of `records` without the text of `subjects` or, unless `keep_words`, the curator's own words."""
    parts: dict[str, Record | Carried] = {}
    for record_id, record in sorted(records.items()):
        parts |= {record_id: record} | {carried.id: carried for carried in record.carries}
    return [
        Carried(
            id=part_id,
            changes=[
                _scrubbed(change, change.subject in subjects, keep_words, allowed) for change in part.changes
            ],
            **masked(stamp_of(part), allowed),
        )
        for part_id, part in parts.items()
    ]


def _scrubbed(change: Change, redacted: bool, keep_words: bool, allowed: Collection[str]) -> Change:
    fields = change.model_dump(mode="json", exclude_defaults=True)
    if redacted or not keep_words:
        fields.pop("reason", None)
        if fields.get("verification", {}).get("how"):
            fields["verification"]["how"] = "[redacted]"
    if redacted:
        fields.pop("verification", None)
        if change.claim:
            fields["claim"] = {"text": "[redacted]"}
    # Another secret may lie beside the one being redacted, and must not be written anew.
    return Change.model_validate(masked(fields, allowed))
