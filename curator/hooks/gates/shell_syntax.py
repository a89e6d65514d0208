"""Splits a shell command line into simple commands, well enough to tell what is run from what is mentioned.

shlex knows neither here-documents nor substitutions, and cannot tell a quoted `>` from a redirection.
"""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_TOKEN = re.compile(r"""\$\(|<<[<-]?|&?>[>|&]?|\\.|[^\s'"`$\\<>|&;()]+|.""", re.DOTALL)
_DEEPEST = 16


class Command:
    """`depth` counts the subshells around it, `outputs` are the files that it is redirected to."""

    def __init__(self, depth: int) -> None:
        self.depth = depth
        self.words: list[str] = []
        self.outputs: list[str] = []
        self.input = ""  # Its here-document.


class _Level:
    """The command being read at one depth. `closer` ends that subshell or substitution."""

    def __init__(self, depth: int, closer: str) -> None:
        self.closer = closer
        self.command = Command(min(depth, _DEEPEST))
        self.word: list[str] = []
        self.redirection = ""
        self.in_quotes = False


class _Reader:
    def __init__(self, line: str) -> None:
        self._line = line
        self._place = 0
        self._levels = [_Level(0, "")]
        self._documents: list[tuple[Command, str]] = []  # Each is read at the end of the line.
        self.commands: list[Command] = []

    def read(self) -> None:
        while match := _TOKEN.match(self._line, self._place):
            self._place = match.end()
            self._take(match[0], self._levels[-1])
        for level in reversed(self._levels):
            self._end_command(level)

    def _take(self, token: str, level: _Level) -> None:
        if token == level.closer and (token == "`" or not level.in_quotes):
            self._end_command(self._levels.pop())
        elif token in ("$(", "`") or (token == "(" and not level.in_quotes):
            level.word += [] if token == "(" else ["$?"]  # Its value is not known.
            self._levels.append(_Level(len(self._levels), "`" if token == "`" else ")"))
        elif token == '"':
            level.in_quotes = not level.in_quotes
            level.word.append("")
        elif token[0] == "\\":
            level.word += [] if token == "\\\n" else [token[-1]]
        elif level.in_quotes:
            level.word.append(token)
        else:
            self._take_unquoted(token, level)

    def _take_unquoted(self, token: str, level: _Level) -> None:
        if token == "'":
            level.word.append(self._until("'"))
            self._place += 1
        elif token[0] == "#" and not level.word:
            self._until("\n")
        elif token in ("\n", ";", "|", "&", ")"):
            self._end_command(level)
            if token == "\n":
                self._read_documents()
        elif token[0] in "<>&":
            if "".join(level.word).isdigit():
                level.word = []  # The 2 of 2>.
            self._end_word(level)
            level.redirection = token
        elif token.isspace():
            self._end_word(level)
        else:
            level.word.append(token)

    def _until(self, mark: str) -> str:
        start, end = self._place, self._line.find(mark, self._place)
        self._place = len(self._line) if end < 0 else end
        return self._line[start : self._place]

    def _end_word(self, level: _Level) -> None:
        if not level.word:
            return
        word, redirection = "".join(level.word), level.redirection
        level.word, level.redirection = [], ""
        if not redirection:
            level.command.words.append(word)
        elif redirection in ("<<", "<<-"):
            self._documents.append((level.command, word))
        elif redirection == "<<<":
            level.command.input = word
        elif ">" in redirection and not (redirection == ">&" and (word.isdigit() or word == "-")):
            level.command.outputs.append(word)

    def _end_command(self, level: _Level) -> None:
        self._end_word(level)
        self.commands.append(level.command)
        level.command = Command(level.command.depth)

    def _read_documents(self) -> None:
        for command, delimiter in self._documents:
            command.input = "\n".join(self._lines_until(delimiter))
        self._documents = []

    def _lines_until(self, delimiter: str) -> Iterator[str]:
        while self._place < len(self._line):
            line = self._until("\n")
            self._place += 1
            if line.strip() == delimiter:
                return
            yield line


def simple_commands(line: str) -> list[Command]:
    """In the order in which they would run, some of them empty. Any text gives an answer."""
    reader = _Reader(line)
    reader.read()
    return reader.commands
