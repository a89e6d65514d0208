"""Tells what the user typed from what was pasted, quoted or injected around it."""

import re

_MOST_LINES = 15
_MOST_CHARACTERS = 2000
_FENCED = r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|\"\"\".*?(?:\"\"\"|\Z)"
# Our own blocks, and those that agents and editors add. A tag with no end runs to the end of the prompt.
_TAGGED = r"(?s)<([a-z][\w-]{2,40})(?: [^<>]{0,200})?>.*?</\1>|<(?:curate|system|hook_prompt|pasted).*"
_NOT_TYPED = (
    r"(?: {4}|\t)|\s*(?:>|#|//|/\*|--\s|\+|\||\$ |@@|[⏺●⎿•└]|\[?\d{2,4}[-:/]\d\d|\[?[A-Z]{4,7}\]?:? .*\d)"
    r"|.*\[[0-9a-f]{10}\]|\s*(?i:curate|user|human|assistant|claude|codex|\w*error|\w*exception|warning|hint)\b[^:]{0,12}:"
    r"|.*[{};]\s*$|.*(?:(?:breaks|broke) a rule\.|違反了規則。)"  # Code, and what a gate said.
)
# What follows one of these is somebody else's text, or text to work on.
_PRESENTS = (
    r"(?i)\b(?:translate|proofread|rephrase|rewrite|summari[sz]e|review|paste[ds]?|says?|said|wrote|sent"
    r"|reads|following|below|here(?:'s| is| are)|this|these|e-?mail|message|output|logs?|text|prompt|spec"
    r"|requirements|ticket|issue|readme|docs?)\b"
    r"|翻[譯译成]|[潤润]色|改[寫写]|如下|以下|下面|[這这][段句封份是]|[說说]|[內内]容|需求|[訊消信]息"
)
_RULES_FOLLOW = (
    r"(?i)remember|from now on|going forward|in (?:the )?future|told you|[記记]住|以[後后]|今[後后]"
)
_LETTER = r"(?im)^(?:(?:hi|hello|hey|dear) (?:all|team|everyone|folks)\b|(?:subject|from): |各位|大家好)"
_QUOTED = r"`[^`]*`|\"[^\"]*\"|“[^”]*”|「[^」]*」|『[^』]*』|(?<!\w)['‘][^'’]*['’](?!\w)"
_SENTENCE_END = r"[.!?]+(?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)(?<!vs\.)(?= |$)|[。！？]+|[!?]+(?=[^\x00-\x7f])"


def typed_lines(prompt: str) -> list[str]:
    text = re.sub(_TAGGED, "\n", re.sub(_FENCED, "\n", prompt.replace("\r\n", "\n")))
    text = re.split(_LETTER, text)[0].strip("\n")
    if text.count("\n") >= _MOST_LINES or len(text) > _MOST_CHARACTERS:
        # Hardly anyone types so much. The words that come before a paste are the user's.
        opening = text.partition("\n\n")[0]
        text = opening if opening.count("\n") < 3 and len(opening) < _MOST_CHARACTERS // 2 else ""
    lines = []
    for line in text.splitlines():
        if re.match(_NOT_TYPED, line):
            continue
        start = _start_of_paste(line)
        lines.append(re.sub(r"^\s*(?:[-*]|\d+[.)])\s+", "", line[:start]).strip())
        if start is not None:
            break
    return [line for line in lines if line]


def _start_of_paste(line: str) -> int | None:
    for colon in re.finditer(r":(?= |$)|：", without_quotes(line)):
        lead = sentences(line[: colon.start()])[-1:] or [""]
        if re.search(_PRESENTS, lead[0]) and not re.search(rf"{_RULES_FOLLOW}|[說说][過过]", lead[0]):
            return colon.start()
    return None


def without_quotes(text: str) -> str:
    """Quoted words are mentioned and not said. The result has the same length."""
    return re.sub(_QUOTED, lambda quoted: "_" * len(quoted[0]), text)


def sentences(line: str) -> list[str]:
    """Each with the space before it, so that neighbours join up to the very words that were typed."""
    ends = [found.end() for found in re.finditer(_SENTENCE_END, without_quotes(line))]
    cut = [line[start:end] for start, end in zip([0, *ends], [*ends, len(line)], strict=True)]
    return [sentence for sentence in cut if sentence.strip()]
