"""The kinds of evidence, and how each is named to a person."""

from __future__ import annotations

import os

from curator.memory.text import one_line, shortened

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from curator.memory.claim import Claim

    Evidence = dict[str, Any]

IN_FILES = ("quote", "field", "path")
CHECKABLE = (*IN_FILES, "commit", "command")


def kind_of(item: Evidence) -> str:
    """`said` also stands for anything that this version does not know: it verifies nothing."""
    if item.get("file"):
        return "field" if item.get("field") else "quote" if item.get("quote") else "path"
    return next((kind for kind in ("path", "commit", "command", "url") if item.get(kind)), "said")


def cited_path(item: Evidence) -> str:
    """The path as git spells it; empty if there is none, or if it leads out of the project."""
    return inside(str(item.get("file") or item.get("path") or ""))


def inside(path: str) -> str:
    path = os.path.normpath(path)
    return "" if "\0" in path or path.partition("/")[0] in ("", ".", "..", ".git") else path


def label_of(item: Evidence) -> str:
    kind = kind_of(item)
    subject = item.get("file") or item.get(kind, "")
    if kind == "command":
        subject = " ".join(map(str, subject))
    lead = {"quote": "quote in", "field": f"field {item.get('field')} in"}.get(kind, kind)
    return shortened(one_line(f"{lead} {subject}"), 160)


def has_checkable_evidence(claim: Claim) -> bool:
    return any(kind_of(item) in CHECKABLE for item in claim.evidence)


def checks_once_held(claim: Claim) -> bool:
    """If so, its files were tracked, and one that is tracked no longer is gone rather than out of sight."""
    return claim.kind == "fact" and bool(claim.verified_at) and not claim.verified_how


def same_host(one: str, other: str) -> bool:
    return one.casefold().split() == other.casefold().split()


def is_on_another_host(claim: Claim, host: str) -> bool:
    return bool(claim.evidence_host) and not same_host(claim.evidence_host, host)
