"""Finds and hides secrets in structured values. Hooks do not need it: the cache holds masked text."""

from collections.abc import Collection
from typing import Any

from curator.memory.claim import Claim
from validator.leaks import texts_in
from validator.secrets import Finding, mask, scan

_FREE_TEXT = (
    "text",
    "detail",
    "when",
    "aliases",
    "topic",
    "key",
    "reason",
    "verified_how",
    "rule",
    "evidence",
    "project",
    "host",
    "evidence_host",
)


def secrets_in(value: Any, allowed: Collection[str]) -> list[Finding]:
    texts = [text for _, text in texts_in(value)]
    # One scan clears nearly every value; the texts are judged singly so that neighbours never matter.
    if not scan("\n\n".join(texts), allowed):
        return []
    return [finding for text in texts for finding in scan(text, allowed)]


def masked(value: Any, allowed: Collection[str]) -> Any:
    if isinstance(value, str):
        return mask(value, allowed)
    if isinstance(value, dict):
        fields = {name: masked(item, allowed) for name, item in value.items()}
        if "evidence" in value:
            # A masked quote would never match, and so would look broken.
            fields["evidence"] = [item for item in value["evidence"] if not secrets_in(item, allowed)]
        return fields
    if isinstance(value, list | tuple):
        return [masked(item, allowed) for item in value]
    return value


def masked_claim(claim: Claim, allowed: Collection[str]) -> Claim:
    fields = {name: value for name, value in vars(claim).items() if name in _FREE_TEXT}
    return claim.replace(**masked(fields, allowed), masked=True) if secrets_in(fields, allowed) else claim
