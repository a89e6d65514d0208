"""Writes changed data into a TOML text, and keeps its comments and layout."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

Data = dict[str, Any]
Keys = tuple[str, ...]


def rewrite(text: str, data: Data, newline: str) -> str:
    """Raises ValueError rather than return a text that means anything else than `data`."""
    old = tomllib.loads(text)
    if old == data:
        return text
    for append in (True, False):
        try:
            edited = _edited(text, old, data, newline, append=append)
            if _without_empty_tables(tomllib.loads(edited)) == _without_empty_tables(data):
                return edited
        except (ValueError, KeyError, TOMLKitError):
            continue
    raise ValueError("its layout cannot be kept")


def _edited(text: str, old: Data, new: Data, newline: str, *, append: bool) -> str:
    """New tables are best appended, where they part no comment from its table. Inline parents forbid it."""
    document = tomlkit.parse(text.replace(newline, "\n") if _ends_all_lines(newline, text) else text)
    appended: Data = {}
    prepended: Data = {}
    emptied: set[Keys] = set()
    for keys, value in _differences(old, new):
        if value is None:
            emptied.update(_remove(document, keys))
        elif append and isinstance(value, dict) and not isinstance(_at(document, keys[:-1]), InlineTable):
            _nested(appended, keys[:-1])[keys[-1]] = value
        elif len(keys) == 1 and keys[0] not in old:
            prepended[keys[0]] = value
        else:
            _set(document, keys, value)
    edited = _without_headers(document.as_string(), emptied)
    # At the top, but behind an opening comment that stands apart, such as an editor's #:schema line.
    opening = re.match(r"(#.*\n)+\n", edited)
    top = opening.end() if opening else 0
    edited = edited[:top] + tomlkit.dumps(prepended) + edited[top:]
    if appended:
        gap = "" if not edited else "\n" if edited.endswith("\n") else "\n\n"
        edited += gap + tomlkit.dumps(appended)
    return edited.replace("\n", newline) if _ends_all_lines(newline, text) else edited


def _ends_all_lines(newline: str, text: str) -> bool:
    return text.count(newline) == text.count("\n")


def _differences(old: Data, new: Data, keys: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    """The keys that change, each with its new value or None. TOML has no null of its own."""
    for key in {**old, **new}:
        if isinstance(old.get(key), dict) and isinstance(new.get(key), dict):
            yield from _differences(old[key], new[key], (*keys, key))
        elif old.get(key) != new.get(key):
            yield (*keys, key), new.get(key)


def _at(document: Any, keys: Keys) -> Any:
    """Looked up afresh each time: a table that is spread over the file comes as a copy."""
    for key in keys:
        document = document.get(key, {})
    return document


def _nested(data: Data, keys: Keys) -> Data:
    for key in keys:
        data = data.setdefault(key, {})
    return data


def _set(document: Any, keys: Keys, value: Any) -> None:
    if isinstance(value, dict):
        value, fields = tomlkit.inline_table(), value
        value.update(fields)
    _at(document, keys[:-1])[keys[-1]] = value


def _remove(document: Any, keys: Keys) -> Iterator[Keys]:
    """Yields the tables that it empties. To delete one would also delete the comments that follow it."""
    value = _at(document, keys)
    if isinstance(value, dict) and not isinstance(value, InlineTable):
        for key in list(value):
            yield from _remove(document, (*keys, key))
        yield keys
    else:
        del _at(document, keys[:-1])[keys[-1]]


def _without_headers(text: str, tables: set[Keys]) -> str:
    kept: list[str] = []
    for line in text.splitlines(keepends=True):
        if not (tables and _header(line) in tables):
            kept.append(line)
        elif kept and not kept[-1].strip():
            kept.pop()
    return "".join(kept)


def _header(line: str) -> Keys:
    try:
        table = tomllib.loads(line) if line.lstrip().startswith("[") else {}
    except ValueError:
        return ()
    keys = []
    while isinstance(table, dict) and table:
        ((key, table),) = table.items()
        keys.append(key)
    return tuple(keys)


def _without_empty_tables(data: Data) -> Data:
    """A table with no header of its own comes and goes with its last child."""
    inner = {
        key: _without_empty_tables(each) if isinstance(each, dict) else each for key, each in data.items()
    }
    return {key: each for key, each in inner.items() if each != {}}
