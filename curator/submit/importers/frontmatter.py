"""Frontmatter as other memory tools write and read it.

It only looks like YAML. Values hold a bare `: ` or ` #12`, and patterns in double quotes hold `\\d`
or `\\b`, all of which a YAML parser refuses or silently changes.
"""

import re
import textwrap

_FENCED = re.compile(r"\s*---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_KEY = re.compile(r"([A-Za-z_][\w.-]*) ?:(?:\s+|$|(?=[^\x00-\x7f]))(.*)")
_QUOTED = re.compile(r"""(?:"((?:[^"\\]|\\.)*)"|'((?:[^']|'')*)')(?:\s+#.*)?""")
_FLOW_ITEM = re.compile(r"""\s*("(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|[^,]+)\s*,?""")
_ESCAPE = re.compile(r'\\(["\\]|u(?![dD][89a-fA-F])[0-9a-fA-F]{4})')
_BLOCK_STYLE = re.compile(r"[|>][+-]?")


class Fields:
    """Fields nested under `metadata` count as top-level ones, and the first of two wins."""

    def __init__(self, entries: dict[str, list[str]]) -> None:
        self._entries = entries

    def __bool__(self) -> bool:
        return bool(self._entries)

    def __contains__(self, name: str) -> bool:
        return name in self._entries

    def text(self, name: str) -> str:
        first, *more = [line.strip() for line in self._entries.get(name, [""])]
        value = " ".join(more) if _BLOCK_STYLE.fullmatch(first) else _scalar(" ".join([first, *more]).strip())
        return "" if value.lower() in ("null", "~", "[]", "none", "(none)", "n/a") else value

    def word(self, name: str) -> str:
        """A value from a fixed list, in lower case and without any comment."""
        return self.text(name).partition("#")[0].strip().lower()

    def items(self, name: str) -> list[str]:
        first, *more = [line.strip() for line in self._entries.get(name, [""])]
        if more and more[0].startswith("- "):
            items = "\n".join(["", *more]).split("\n- ")[1:]
            return [value for item in items if (value := _scalar(item.replace("\n", " ").strip()))]
        whole = " ".join([first, *more]).strip()
        if whole.startswith("[") and whole.endswith("]"):
            return [value for item in _FLOW_ITEM.findall(whole[1:-1]) if (value := _scalar(item.strip()))]
        return [self.text(name)] if self.text(name) else []


def split_frontmatter(text: str) -> tuple[Fields, str]:
    """The fields, and the text with blank lines in their place, so that line numbers stay true."""
    fenced = _FENCED.match(text)
    lines = (fenced[1] or "").splitlines() if fenced else []
    entries = _entries(lines)
    if not fenced or (lines and not entries):
        return Fields({}), text  # Two rules with prose between them.
    nested = _entries(textwrap.dedent("\n".join(entries.get("metadata", [])[1:])).splitlines())
    return Fields(nested | entries), "\n" * fenced[0].count("\n") + text[fenced.end() :]


def _entries(lines: list[str]) -> dict[str, list[str]]:
    """Each key's value as written: the rest of its line, and the lines under it."""
    entries: dict[str, list[str]] = {}
    value: list[str] = []
    for line in lines:
        if key := _KEY.match(line):
            value = [key[2]]
            entries.setdefault(key[1].lower(), value)
        elif line.strip() and not line.lstrip().startswith("# "):
            value.append(line)
    return entries


def _scalar(written: str) -> str:
    quoted = _QUOTED.fullmatch(written)
    if not quoted:
        return written
    if quoted[1] is None:
        return quoted[2].replace("''", "'")
    return _ESCAPE.sub(lambda escape: chr(int(escape[1][1:], 16)) if escape[1][1:] else escape[1], quoted[1])
