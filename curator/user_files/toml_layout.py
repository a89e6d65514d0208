"""Writes changed data into a TOML text, and keeps its comments and layout."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

Data = dict[str, Any]
Keys = tuple[str, ...]
_HEADER = re.compile(r"(?m)^(?:[ \t\r]*\n)?[ \t]*\[.*\n?")


def rewrite(text: str, data: Data, newline: str) -> str:
    """Raises ValueError rather than return a text that means anything else than `data`."""
    old = tomllib.loads(text)
    if old == data:
        return text
    newline = (
        newline if text.count(newline) == text.count("\n") else "\n"
    )  # Mixed line ends stay as they are.
    with suppress(ValueError, KeyError, TOMLKitError):
        edited = _edited(text.replace(newline, "\n"), old, data).replace("\n", newline)
        if _values(tomllib.loads(edited)) == _values(data):
            return edited
    raise ValueError("its layout cannot be kept")


def _edited(text: str, old: Data, new: Data) -> str:
    """New tables are appended, where they part no comment from its table. Inline parents forbid that."""
    document = tomlkit.parse(text)
    top, end = "", ""
    emptied: list[Data] = []
    for keys, value in _differences(old, new):
        parent = _at(document, keys[:-1])
        if value is None:
            emptied += _remove(document, keys)
        elif isinstance(value, dict) and not isinstance(parent, InlineTable):
            end += "\n" + tomlkit.dumps(_nested(keys, value))
        elif len(keys) == 1 and keys[0] not in old:
            top += tomlkit.dumps({keys[0]: value})
        else:
            parent[keys[-1]] = value
    # A header goes with the blank line before it.
    text = _HEADER.sub(lambda line: "" if _is_among(line[0], emptied) else line[0], document.as_string())
    # At the top, but behind an opening comment that stands apart, such as an editor's #:schema line.
    text = re.sub(r"\A((#.*\n)+\n)?", lambda opening: opening[0] + top, text)
    return text.removesuffix("\n") + "\n" + end if text and end else text + end.lstrip()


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


def _nested(keys: Keys, table: Data) -> Data:
    return {keys[0]: _nested(keys[1:], table)} if keys else table


def _remove(document: Any, keys: Keys) -> Iterator[Data]:
    """Yields the tables that it empties. To delete one would also delete the comments that follow it."""
    value = _at(document, keys)
    if isinstance(value, dict) and not isinstance(value, InlineTable):
        for key in list(value):
            yield from _remove(document, (*keys, key))
        yield _nested(keys, {})
    else:
        del _at(document, keys[:-1])[keys[-1]]


def _is_among(header: str, tables: list[Data]) -> bool:
    try:
        return tomllib.loads(header) in tables
    except ValueError:  # A line of a long string or list.
        return False


def _values(data: Data) -> Data:
    """The data without empty tables: one with no header of its own comes and goes with its last child."""
    inner = {key: _values(each) if isinstance(each, dict) else each for key, each in data.items()}
    return {key: each for key, each in inner.items() if each != {}}
