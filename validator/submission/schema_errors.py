"""Puts pydantic's errors into plain words, without the values that caused them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pydantic import BaseModel, ValidationError

from validator.secrets import scan
from validator.submission.schema import Evidence, ProposedClaim, ProposedRule

_WORDS = {
    "missing": "is missing",
    "too_short": "is empty",
    "string_too_short": "is empty",
    "model_type": "must be keys with values",
}
_ITEM_OF = {"claims": "claim"}


def explain(error: ValidationError) -> Iterator[tuple[str, tuple[str | int, ...], str]]:
    """Yields the kind, path and message of each fault in a submission or in a part of one."""
    for fault in error.errors(include_url=False, include_input=False):
        path = fault["loc"]
        if fault["type"] == "extra_forbidden":
            yield "schema", path, _unknown_key(path, error.title)
        else:
            what = _what(fault)
            yield "limit" if "the limit is" in what else "schema", path, f"{describe(path) or 'it'} {what}"


def describe(path: Iterable[str | int]) -> str:
    """Words a path: ("claims", 0, "evidence", 1, "file") is `claim 1, evidence 2, file`."""
    parts: list[str] = []
    for step in path:
        if isinstance(step, int) and parts:
            parts[-1] = f"{_ITEM_OF.get(parts[-1], parts[-1])} {step + 1}"
        else:
            parts.append(str(step) if _is_showable(str(step)) else "a key")
    return ", ".join(parts)


def likely_meant(key: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    return "".join(get_close_matches(key[:50].lower().replace("-", "_"), list(known), n=1, cutoff=0.75))


def _is_showable(key: str) -> bool:
    """Tells whether a key may be quoted. A stray comma or colon can make one of any text, even a secret."""
    return bool(re.fullmatch(r"[A-Za-z]?[a-z_ -]{1,30}", key)) and not scan(key)


def _what(fault: Mapping[str, Any]) -> str:
    if fault["type"] == "value_error":
        return str(fault["ctx"]["error"])
    if fault["type"] == "literal_error":
        return "must be " + fault["ctx"]["expected"].replace("'", "")  # type: ignore[no-any-return]
    return _WORDS.get(fault["type"], "is not of the right kind")


def _unknown_key(path: tuple[str | int, ...], root: str) -> str:
    *around, key = path
    models: dict[object, type[BaseModel]] = {"evidence": Evidence, "rule": ProposedRule}
    holder = next((step for step in reversed(around) if isinstance(step, str)), root.lower())
    known = models.get(holder, ProposedClaim).model_fields
    meant = likely_meant(str(key), known)
    hint = f"did you mean {meant}?" if meant else f"the keys are {', '.join(known)}"
    name = f" `{key}`" if _is_showable(str(key)) else ""
    return f"{describe(around) or 'it'} has an unknown key{name}; {hint}"
