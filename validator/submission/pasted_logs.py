"""Tells a pasted conversation or tool log from a submission that quotes a few lines of one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from validator.problems import Problem

_PERSON = "user|human|you|用户|用戶|ユーザー"
_AGENT = "assistant|ai|agent|bot|claude(?: code)?|codex|chatgpt|gpt|gemini|copilot|cursor|助手|アシスタント"
_TIME = r"\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d?:\d\d(?::\d\d)?[^ \n]{0,16} "
_SPEAKER = rf"(?:(?P<person>{_PERSON})|{_AGENT})"
# An indented label in lower case is a setting, such as `user: app`.
_TURN = (
    rf"(?im)^(?!(?-i: +[a-z]))[ >]{{0,12}}(?:- (?=\W{{0,2}}(?:user|human|assistant)\b))?"
    rf"(?:{_TIME})?(?P<heading>#{{1,6}} )?"
    rf"[^\w\n#|-]{{0,4}}{_SPEAKER}(?: said| \([^()\n]{{1,30}}\))?"
    r"(?:[*_]{0,3}[:：]|[\]>]|(?(heading)|[*_]{2,3})$)"
)
_FEWEST_TURNS = 3
_NEAR = 12  # Lines of one log are no further apart than this.


class _Sign(NamedTuple):
    """A kind of line that is a transcript when there are `fewest` of them, each `near` the last."""

    name: str
    hints: tuple[str, ...]  # The pattern is compiled only for a text that holds enough of these.
    pattern: str
    fewest: int
    near: int = 200
    inline: bool = False  # Several may share a line.


_SIGNS = (
    _Sign(
        "an agent's session log",
        ('"role"', '"type"', "'role'", "role: "),
        r"""(?:["'](?:role|type)["']: ?["']|^[ -]*+role: )"""
        r"""(?:user|assistant|tool|tool_use|tool_result"""
        r"""|function_call|function_call_output|response_item|event_msg|session_meta|item\.completed)\b""",
        3,
        inline=True,
    ),
    _Sign(
        "an agent's tool calls",
        ("<",),
        r"^[ >]*+</?(?:\|im_(?:start|end)\||(?:\w+:)?(?:function_calls|function_results|invoke|tool_use"
        r"|tool_call|tool_result|tool_response|system-reminder|local-command-stdout)\b)",
        3,
    ),
    _Sign(
        "an agent's terminal output",
        ("⏺", "●", "⎿", "•", "└"),
        r"^[ >]*+(?:[⏺●] ?\w+\(|⎿|• (?:Ran|Explored|Edited|Called) |(?<=^  )└ )",
        4,
    ),
    _Sign(
        "an agent's tool calls",
        ("ool", "TOOL", "bservation", "unction", "Action Input"),
        r"(?i)^[ >*#\[]*(?:(?:tool|function)[ _](?:call|use|result|output|response)"
        r"|observation|action input)[*\]]*[:\]]",
        4,
    ),
    _Sign(
        "a log",
        (":", "TRACE", "DEBUG", "INFO", "WARN", "ERROR", "PASSED", "FAILED", "SKIPPED", "npm "),
        rf"^[ >]*+(?:(?:[A-Z][a-z]{{2}} [ \d]\d )?(?=\S*(?: \S*)?\d:\d\d:\d\d){_TIME}"
        rf"|\[?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR)\b"
        r"|npm (?:ERR!|WARN|error|warn|http) |\S+ (?:PASSED|FAILED|SKIPPED)\b|[\d.]{7,15} - \S+ \[)",
        30,
        _NEAR,
    ),
    _Sign(
        "a terminal session",
        ("$ ", "❯ "),
        r"^[ >]*+(?:\S{1,80}@\S{1,120} ?)?[$❯] \S.*\n(?![ >]*+(?:\S*[$❯] |```|#|$))",
        12,
        40,
    ),
)


def find_transcripts(text: str) -> Iterator[Problem]:
    """Yields one problem for each kind of transcript, at its first line. `text` has LF line ends."""
    height = text.count("\n") + 1
    if height >= _FEWEST_TURNS and (line := _conversation(text)):
        yield _problem("a conversation", line)
    for sign in _SIGNS:
        if sum(map(text.count, sign.hints)) >= sign.fewest and (sign.inline or height >= sign.fewest):
            lines = [line for line, _ in _matches(re.compile(sign.pattern, re.MULTILINE), text)]
            if line := _first_run(lines, sign.fewest, sign.near):
                yield _problem(sign.name, line)


def _conversation(text: str) -> int:
    """Returns the line where a person and an agent start to take turns, or 0."""
    lower = text.lower()
    if not all(
        any(name.partition("(")[0] in lower for name in side.split("|")) for side in (_PERSON, _AGENT)
    ):
        return 0
    turns: list[int] = []
    last = None
    for line, match in _matches(re.compile(_TURN), text):
        if (is_person := bool(match["person"])) != last and (turns or is_person):
            turns.append(line)
            last = is_person
    return _first_run(turns, _FEWEST_TURNS, 200)


def _matches(pattern: re.Pattern[str], text: str) -> Iterator[tuple[int, re.Match[str]]]:
    line, counted = 1, 0
    for match in pattern.finditer(text):
        line += text.count("\n", counted, match.start())
        counted = match.start()
        yield line, match


def _first_run(lines: list[int], fewest: int, near: int) -> int:
    start = 0
    for number, line in enumerate(lines):
        if number and line - lines[number - 1] > near:
            start = number
        if number - start + 1 >= fewest:
            return lines[start]
    return 0


def _problem(what: str, line: int) -> Problem:
    message = f"a raw transcript ({what}) starts here; state the conclusion, and quote only what shows it"
    return Problem("transcript", line, message)
