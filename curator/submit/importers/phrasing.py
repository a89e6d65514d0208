"""Words a memory as a claim: one line that makes sense alone, and the whole of it as detail."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

from curator.model.text import one_line
from curator.submit.importers.source_files import Memory
from validator.pattern_file import PatternFile
from validator.submission.fields import MAX_TEXT
from validator.submission.input_text import UNSPACED, without_colour

PATTERNS = PatternFile(__file__, "wording.toml")
WORDING: dict[str, dict[str, str]] = PATTERNS.tables

_MAX_CONTEXT = 160
_CUT = " ..."
_WRAPPED_UNSPACED = re.compile(rf"(?<=[{UNSPACED}])\n[ \t]*(?=[{UNSPACED}])")


def plain(markdown: str) -> str:
    """Puts Markdown on one line, without bold type or comments."""
    joined = one_line(_WRAPPED_UNSPACED.sub("", without_colour(markdown)))
    return " ".join(PATTERNS.decoration.sub(lambda found: found[1] or found[2] or "", joined).split())


def gist(text: str) -> str:
    """Reduces a text so that wrapping, case, Markdown marks, quotes and a final stop make no difference."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    unlisted = re.sub(r"(?m)^[ \t>]*(?:[-+*]|\d+[.)])[ \t]", "", folded) if "\n" in folded else folded
    return re.sub(r"""[\s*`"'“”‘’]+""", "", unlisted).rstrip(".。")


def sentences(text: str) -> list[str]:
    ends = [found.end() for found in PATTERNS.sentence_end.finditer(text)]
    return [text[start:end] for start, end in pairwise([0, *ends, len(text)]) if start < end]


def is_order(text: str) -> bool:
    return bool(PATTERNS.order.match(text[:MAX_TEXT]))


def is_label(text: str) -> bool:
    """Tells whether it only names a subject, like "Testing" or "Before you commit:"."""
    if text.endswith((":", "：")):
        return len(text) <= _MAX_CONTEXT
    is_short = len(text.split()) <= 6 and len(text.encode()) <= 60
    is_sentence = text.endswith((".", "。", "!")) or PATTERNS.verb.search(text) or ": " in text
    return is_short and not is_sentence and not (" " in text and is_order(text))


@lru_cache(maxsize=64)  # Neighbours share their headings.
def telling_headings(context: tuple[str, ...]) -> tuple[str, ...]:
    """Keeps the headings that say something, unlike "Notes" or "CLAUDE.md"."""
    kept = [heading for heading in dict.fromkeys(context) if not PATTERNS.empty_heading.fullmatch(heading)]
    return tuple(PATTERNS.ornament.sub("", heading) for heading in kept)


def text_and_detail(memory: Memory) -> tuple[str, str]:
    headings = list(telling_headings(memory.context))
    if memory.part:
        headings[-1:] = [f"{headings[-1]} (in {memory.part})" if headings else f"In {memory.part}"]
    statement = memory.statement
    if not statement:
        statement, headings = (headings or memory.context or ["Example"])[-1], headings[:-1]
    elif headings and statement.casefold().startswith(headings[-1].casefold()):
        headings.pop()
    whole = "\n\n".join(filter(None, [" > ".join(headings), statement, memory.rest]))
    prefix = _prefix(headings, MAX_TEXT - len(statement))
    if len(prefix + statement) > MAX_TEXT:
        return _cut(prefix + statement), whole
    if memory.is_card or memory.submission or not memory.rest:
        return prefix + statement, memory.rest if prefix == _joined(headings) else whole
    rest = _on_one_line(memory.rest)
    is_unfinished = not memory.statement or is_label(statement) or statement.endswith((":", "："))
    separator = " " if statement[-1:] in ".:。：!" else ": " if is_unfinished else "; "
    text = prefix + statement + separator + rest
    if len(text) > MAX_TEXT:
        text = _cut(text) if is_unfinished else prefix + statement
    return text, whole


def _joined(headings: list[str]) -> str:
    return " > ".join(headings) + ": " if headings else ""


def _prefix(headings: list[str], room: int) -> str:
    """Joins the headings that fit. Outer ones go first, and the nearest always stays."""
    while len(headings) > 1 and len(_joined(headings)) > min(room, _MAX_CONTEXT):
        headings = headings[1:]
    return _joined([_cut(heading, MAX_TEXT // 2) for heading in headings])


def _cut(text: str, limit: int = MAX_TEXT) -> str:
    """Cuts after the last whole sentence that fits, or else after the last whole word."""
    if len(text) <= limit:
        return text
    start = text[: limit - len(_CUT)]
    whole_sentences = "".join(sentences(start + "?")[:-1])
    ends = (whole_sentences, start.rpartition(" ")[0], start)
    return next(end for end in ends if len(end) > limit // 3).rstrip() + _CUT


def _on_one_line(markdown: str) -> str:
    parts, in_code = [""], False
    for line in map(str.strip, markdown[: 4 * MAX_TEXT].split("\n")):
        if line.startswith(("```", "~~~")):
            in_code = not in_code
        elif in_code:
            parts.append(_code_in_prose(line))
        elif re.match(r"(?:[-*+]|\d+[.)]) ", line):
            parts.append(re.sub("^[-*+] ", "", line))
        elif line:
            parts[-1] += "\n" + line
    clauses = [clause for clause in map(plain, parts) if clause]
    ended = [clause if clause.endswith((".", ":", "。", "：")) else clause + ";" for clause in clauses[:-1]]
    return " ".join([*ended, *clauses[-1:]])


def _code_in_prose(line: str) -> str:
    """Words a line of code for a sentence: in backticks, without tree branches, and then its comment."""
    code, *comment = re.split(r"(?:^|\s)(?:#|//) ", line.lstrip("│├└─ "), maxsplit=1)
    if not code:
        return "".join(comment).rstrip(":") + ":" if comment else ""
    return f"`{code.strip()}`" + (f" ({comment[0]})" if comment else "")


def name_as_words(name: str) -> str:
    """Turns a file's name such as `deploy_notes` into "deploy notes"."""
    return re.sub("[_-]+", " ", name)
