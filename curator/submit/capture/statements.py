"""Finds the sentences of a prompt that state a lasting preference, correction or permission."""

import re
from itertools import pairwise

from curator.model.text import one_line
from curator.submit.capture import chinese, english
from curator.submit.capture.cues import has_cue
from validator.secrets import mask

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
_OPENS_A_LETTER = (
    r"(?im)^(?:(?:hi|hello|hey|dear) (?:all|team|everyone|folks)\b|(?:subject|from): |各位|大家好)"
)
_QUOTED = r"`[^`]*`|\"[^\"]*\"|“[^”]*”|「[^」]*」|『[^』]*』|(?<!\w)['‘][^'’]*['’](?!\w)"
_SENTENCE_END = r"[.!?]+(?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)(?<!vs\.)(?= |$)|[。！？]+|[!?]+(?=[^\x00-\x7f])"

_LONGEST_STATEMENT = 500  # What a claim may hold. A statement is kept whole or not at all.
_MOST_STATEMENTS = 10
_REFERS_BACK = (
    r"(?i)\b(?:do|use|doing|using|touch) (?:that|this|it|them)\b|like th(?:at|is)\b|[這这那][樣样麼么]"
)
_QUALIFIES = r"(?i)\s*(?:(?:except|unless|but only|only if|only when|instead)\b|use .* instead|除非|除了)"
# After one of these, "always" and "never" describe what is to be built, unless the user turns aside.
_ORDERS_A_FEATURE = (
    r"(?i)(?:please |ok,? |now )?(?:implement|build|create|write|add|design|draft|make (?:an?|the))\b"
    r"|[請请]?(?:[幫帮]我)?(?:[寫写加做]|[實实][作現现]|新增|[設设][計计])"
)
_AN_ASIDE = r"(?i)\s*(?:also|and|btw|by the way|oh|remember|i |you |另外|[對对]了|[還还]有|[記记]住)"
_HEADING = rf"(?i)(?:{english.FROM_NOW_ON}|{chinese.FROM_NOW_ON}|remember|[記记]住)[:：]"
_EMPHASIS = (
    rf"{english.FROM_NOW_ON}|{chinese.FROM_NOW_ON}|\bi(?:'ve| have)? (?:already )?told you(?: before)?"
    r"|\b(?:please|always|ever|again|remember|and|the|an?)\b|[請请都了]|一律|[記记]住|我[說说][過过]"
)


def lasting_statements(prompt: str) -> list[str]:
    """Returns the prompt's lasting statements in the user's exact words, but for masked secrets."""
    if not _in_lines(prompt):
        return []
    # The whole prompt is masked, since what marks a value as secret may stand in another sentence.
    found = map(one_line, _in_lines(mask(prompt.encode(errors="replace").decode())))
    return list({gist(words): words for words in found if len(words) <= _LONGEST_STATEMENT}.values())[
        :_MOST_STATEMENTS
    ]


def gist(words: str) -> str:
    """Reduces a statement so that its repeat is equal. Order and denial count, so opposites never meet."""
    plain = re.sub(r"\b(?:never|don'?t|do not)\b|不要|[別别]", " not ", _plain(words))
    return " ".join(re.findall(rf"{chinese.LETTER}|[a-z0-9_+#*/=<>-]+|\w", re.sub(_EMPHASIS, " ", plain)))


def _typed_lines(prompt: str) -> list[str]:
    text = re.sub(_TAGGED, "\n", re.sub(_FENCED, "\n", prompt.replace("\r\n", "\n")))
    text = re.split(_OPENS_A_LETTER, text)[0].strip("\n")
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
    for colon in re.finditer(r":(?= |$)|：", _without_quotes(line)):
        lead = _sentences(line[: colon.start()])[-1:] or [""]
        if re.search(_PRESENTS, lead[0]) and not re.search(rf"{_RULES_FOLLOW}|[說说][過过]", lead[0]):
            return colon.start()
    return None


def _without_quotes(text: str) -> str:
    """Blanks quoted words, which are mentioned and not said. The result has the same length."""
    return re.sub(_QUOTED, lambda quoted: "_" * len(quoted[0]), text)


def _sentences(line: str) -> list[str]:
    """Splits a line into sentences. Each keeps the space before it, so they join up as they were typed."""
    ends = [found.end() for found in re.finditer(_SENTENCE_END, _without_quotes(line))]
    cut = [line[start:end] for start, end in pairwise([0, *ends, len(line)])]
    return [sentence for sentence in cut if sentence.strip()]


def _in_lines(prompt: str) -> list[str]:
    found, heading = [], ""
    lines = _typed_lines(prompt) if has_cue(prompt) else []
    is_specification = bool(lines) and bool(re.match(_ORDERS_A_FEATURE, lines[0]))
    for line in lines:
        if re.fullmatch(_HEADING, line):
            heading = f"{line} "  # It holds for each item of the list below it.
        else:
            found += _in_line(line, heading, is_specification)
    return found


def _in_line(line: str, heading: str, is_specification: bool) -> list[str]:
    """Returns the lasting sentences, each with the one that it refers to and the exception after it."""
    parts, found = _sentences(line), []
    for number, sentence in enumerate(parts):
        form = _form(heading + sentence)
        if form == "no":
            continue
        start = number - bool(number and re.search(_REFERS_BACK, sentence))
        end = number + 1 + any(re.match(_QUALIFIES, each) for each in parts[number + 1 : number + 2])
        words = "".join(parts[start:end])
        may_be_feature = is_specification and not re.match(_AN_ASIDE, sentence)
        if form == "yes" or (not may_be_feature and _is_way_of_working(_plain(words))):
            found.append(words)
    return found


def _form(sentence: str) -> str:
    said = _plain(_without_quotes(sentence))
    if re.search(r"[?？]\W*$", said):
        return "no"
    form = english.lasts(said)
    return chinese.lasts(said) if form == "no" and re.search(chinese.LETTER, said) else form


def _is_way_of_working(words: str) -> bool:
    """Tells a way of working, like "never force-push", from a feature, like "never show the banner"."""
    is_about_work = re.search(f"{english.ABOUT_WORK}|{chinese.ABOUT_WORK}", words)
    is_about_the_product = re.search(f"{english.ABOUT_THE_PRODUCT}|{chinese.ABOUT_THE_PRODUCT}", words)
    return bool(is_about_work and not is_about_the_product)


def _plain(text: str) -> str:
    return one_line(text).lower().replace("’", "'")
