"""Reads the TOML files that hold the patterns and word lists of the module beside them.

- `[patterns]` names regular expressions. `{name}` in a pattern stands for the text of another.
- `[words]` names lists of words, with white space between them.
- Each `[[row]]` is one detector, with the keys that its file explains.

A value is a number or a literal string. In a string of several lines, a line that starts with `# ` is a
comment, and a pattern's lines are joined with nothing between them.
"""

import os
import re
from functools import cached_property


class PatternFile:
    """A file's patterns, as attributes. It is read, and a pattern is compiled, only on first use."""

    def __init__(self, module_path: str, name: str, flags: int = 0) -> None:
        self.path = os.path.join(os.path.dirname(module_path), name)
        self._flags = flags
        self._compiled: dict[str, re.Pattern[str]] = {}

    def __getattr__(self, name: str) -> re.Pattern[str]:
        if name not in self.tables["patterns"][0]:
            raise AttributeError(f"{self.path} has no pattern {name}")
        setattr(self, name, pattern := self.compile(f"{{{name}}}"))
        return pattern

    def compile(self, pattern: str) -> re.Pattern[str]:
        if pattern not in self._compiled:
            self._compiled[pattern] = re.compile(self._expanded(pattern), self._flags)
        return self._compiled[pattern]

    def _expanded(self, pattern: str) -> str:
        named = self.tables["patterns"][0]
        return re.sub(r"\{([a-z_]+)\}", lambda name: self._expanded(named[name[1]]), pattern).replace(
            "\n", ""
        )

    @cached_property
    def words(self) -> dict[str, frozenset[str]]:
        return {name: frozenset(words.split()) for name, words in self.tables["words"][0].items()}

    @cached_property
    def tables(self) -> dict[str, list[dict[str, str]]]:
        """The tables under each heading. Hooks scan text, and `tomllib` would double what that costs them."""
        tables: dict[str, list[dict[str, str]]] = {}
        with open(self.path, encoding="utf-8") as file:
            lines = (line for line in file.read().splitlines() if line and not line.startswith("# "))
        for line in lines:
            if line.startswith("["):
                tables.setdefault(line.strip("[]"), []).append(table := {})
                continue
            key, value = line.split(" = ", 1)
            quotes = 3 if value.startswith("'''") else int(value.startswith("'"))
            while quotes == 3 and not value[3:].endswith("'''"):
                value += "\n" + next(lines)
            table[key] = value[quotes : len(value) - quotes].removeprefix("\n")
        return tables
