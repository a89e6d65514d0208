"""Writes changed data into a JSON text, and leaves the bytes of all that is unchanged as they are."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple

_DECODER = json.JSONDecoder()
_BETWEEN = re.compile(r"[\s,:]*")


class _Style(NamedTuple):
    indent: str | None  # None in a file that is one line.
    newline: str


class _Member(NamedTuple):
    """A member of an object or a list, with its text in parts."""

    key: str | None
    value: Any
    lead: str  # White space after the bracket or comma.
    label: str  # `"key": `
    text: str
    trail: str  # White space before the comma.


def parse(text: str) -> Any:
    return json.loads(text) if text.strip() else {}


def rewrite(text: str, data: dict[str, Any], newline: str) -> str:
    old = parse(text)
    if old == data:
        return text
    text = text if text.strip() else "{}" + newline
    body = text.strip()
    indented = re.search(r"\n([ \t]+)\S", body)
    style = _Style(indented[1] if indented else None if old and "\n" not in body else "  ", newline)
    start = text.index("{")
    return text[:start] + _rewritten(body, old, data, style, "") + text[start + len(body) :]


def _rewritten(text: str, old: Any, new: Any, style: _Style, margin: str) -> str:
    """`margin` is the indentation of the line on which the value starts."""
    if old == new:
        return text
    if not (old and new and type(old) is type(new) and isinstance(old, dict | list)):
        return _dumped(new, style, margin)
    members = _members(text)
    lead = members[-1].lead
    inner = lead.rpartition("\n")[2] if "\n" in lead else margin
    added = style if "\n" in lead else style._replace(indent=None)
    parts = []
    for member, key, value in _paired(members, new):
        if member:
            edited = _rewritten(member.text, member.value, value, style, inner)
            parts.append(member.lead + member.label + edited + member.trail)
        else:
            label = "" if key is None else f"{json.dumps(key, ensure_ascii=False)}: "
            parts.append((lead or " ") + label + _dumped(value, added, inner))
    inside = text[:-1]
    return text[0] + members[0].lead + ",".join(parts).strip() + inside[len(inside.rstrip()) :] + text[-1]


def _members(text: str) -> list[_Member]:
    members = []
    end = 1
    while (start := _skip(text, end)) < len(text) - 1:
        lead = text[end:start].rpartition(",")[2]
        key, value_start = None, start
        if text[0] == "{":
            key, key_end = _DECODER.raw_decode(text, start)
            value_start = _skip(text, key_end)
        value, end = _DECODER.raw_decode(text, value_start)
        trail = text[end : _skip(text, end)].rpartition(",")[0]
        members.append(_Member(key, value, lead, text[start:value_start], text[value_start:end], trail))
    return members


def _skip(text: str, position: int) -> int:
    between = _BETWEEN.match(text, position)
    return between.end() if between else position


def _paired(members: list[_Member], new: Any) -> list[tuple[_Member | None, str | None, Any]]:
    """Each new value with its key and the member that it comes from, if any."""
    if isinstance(new, dict):
        last = {member.key: member for member in members}  # Of a repeated key, only the last counts.
        kept = [(m, m.key, new[m.key] if m is last[m.key] else m.value) for m in members if m.key in new]
        return [*kept, *((None, key, value) for key, value in new.items() if key not in last)]
    paired: list[tuple[_Member | None, str | None, Any]] = []
    left = list(members)
    for value in new:
        # Lists are only appended to, thinned out or edited in place.
        same = next((number for number, member in enumerate(left) if member.value == value), 0)
        del left[:same]
        paired.append((left.pop(0) if left else None, None, value))
    return paired


def _dumped(value: Any, style: _Style, margin: str) -> str:
    return json.dumps(value, indent=style.indent, ensure_ascii=False).replace("\n", style.newline + margin)
