"""Writes submissions."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import date, datetime
from typing import Any

import yaml

from validator.problems import Invalid
from validator.submission.input_text import decode, normalise
from validator.submission.plain_yaml import YamlTree
from validator.submission.reader import FENCE, SubmissionText

_NEVER_WRAP = 2**30


def compose(frontmatter: Mapping[str, Any], body: str) -> bytes:
    return _joined(_dump(frontmatter), normalise(body))


def stamp(data: bytes, fields: Mapping[str, Any]) -> bytes:
    """Set these top-level keys, and keep the rest as it was written. Raises Invalid."""
    document = SubmissionText(decode(data))
    written = document.sound_fields()
    as_read = YamlTree(_dump(fields), 1).value or {}
    changed = {name: fields[name] for name in fields if (name, as_read[name]) not in written.items()}
    head = _edited(document, changed)
    if _read(head) != written | as_read:  # As with JSON, to which a line cannot simply be added.
        head = _dump(written | dict(fields))
    return _joined(head, document.body)


def _edited(document: SubmissionText, fields: Mapping[str, Any]) -> str:
    lines = list(document.head)
    places = {name: document.tree.place((name,)) for name in document.fields}
    indent = " " * min((place.column for place in places.values()), default=0)
    for name in reversed(places):
        if name in fields and (place := places[name]).end_line < len(lines):
            # A block of text ends at the start of the next line; anything else may have a comment after it.
            after = ("" if place.end_column else "\n") + lines[place.end_line][place.end_column :]
            entry = _dump({name: fields[name]}).rstrip("\n").replace("\n", "\n" + indent)
            lines[place.line : place.end_line + 1] = [indent + entry + after]
    added = _dump({name: value for name, value in fields.items() if name not in places})
    return "".join(f"{line}\n" for line in [*lines, *(indent + line for line in added.splitlines())])


def _read(head: str) -> Any:
    try:
        tree = YamlTree(head, 1)
    except Invalid:
        return None
    return None if tree.problems else tree.value or {}


def _joined(head: str, body: str) -> bytes:
    # Bytes that were never text stay invalid, so that `validate` refuses them.
    return (f"{FENCE}\n{head}{FENCE}\n" + (f"\n{body}" if body else "")).encode(errors="surrogatepass")


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def represent_data(self, data: Any) -> yaml.Node:
        if isinstance(data, str):
            return self.represent_scalar("tag:yaml.org,2002:str", data, _style(data))
        if isinstance(data, date):
            text = data.isoformat().replace("+00:00", "Z") if isinstance(data, datetime) else data.isoformat()
            return self.represent_scalar("tag:yaml.org,2002:timestamp", text)
        return super().represent_data(data)


def _style(text: str) -> str | None:
    if re.search("[\x85\u2028\u2029]", text):
        return '"'
    if "\n" not in text:
        return None
    # The reader drops trailing spaces, so only text without any can be a block.
    return "|" if normalise(text) in (text, text + "\n") else '"'


def _dump(fields: Mapping[str, Any]) -> str:
    if not fields:
        return ""
    return yaml.dump(dict(fields), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=_NEVER_WRAP)
