"""Finds the sentences of a prompt that state a lasting preference, correction or permission."""

import re

from curator.agents.capture import chinese, english
from curator.agents.capture.cues import has_cue
from curator.agents.capture.subjects import Lasting, is_about_the_product, is_about_work
from curator.agents.capture.typed import sentences, typed_lines, without_quotes
from curator.memory.text import one_line
from validator.secrets import mask

_LONGEST = 500  # What a claim may hold. A statement is kept whole or not at all.
_MOST = 10
_HAN = r"[\u3400-\u9fff]"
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
    """In the user's exact words, but for masked secrets."""
    if not _in_lines(prompt):
        return []
    # The whole prompt is masked, since what marks a value as secret may stand in another sentence.
    found = map(one_line, _in_lines(mask(prompt.encode(errors="replace").decode())))
    return list({gist(words): words for words in found if len(words) <= _LONGEST}.values())[:_MOST]


def gist(words: str) -> str:
    """Equal for a statement and its repeat. Order and denial count, so opposites never meet."""
    plain = re.sub(r"\b(?:never|don'?t|do not)\b|不要|[別别]", " not ", _plain(words))
    return " ".join(re.findall(rf"{_HAN}|[a-z0-9_+#*/=<>-]+|\w", re.sub(_EMPHASIS, " ", plain)))


def _in_lines(prompt: str) -> list[str]:
    found, heading = [], ""
    lines = typed_lines(prompt) if has_cue(prompt) else []
    is_specification = bool(lines) and bool(re.match(_ORDERS_A_FEATURE, lines[0]))
    for line in lines:
        if re.fullmatch(_HEADING, line):
            heading = f"{line} "  # It holds for each item of the list below it.
        else:
            found += _in_line(line, heading, is_specification)
    return found


def _in_line(line: str, heading: str, is_specification: bool) -> list[str]:
    """A sentence brings along the one that it refers to, and the exception that follows it."""
    parts, found = sentences(line), []
    for number, sentence in enumerate(parts):
        form = _form(heading + sentence)
        if form is Lasting.NO:
            continue
        start = number - bool(number and re.search(_REFERS_BACK, sentence))
        end = number + 1 + any(re.match(_QUALIFIES, each) for each in parts[number + 1 : number + 2])
        words = "".join(parts[start:end])
        may_be_feature = is_specification and not re.match(_AN_ASIDE, sentence)
        if form is Lasting.YES or (not may_be_feature and _is_way_of_working(_plain(words))):
            found.append(words)
    return found


def _form(sentence: str) -> Lasting:
    said = _plain(without_quotes(sentence))
    if re.search(r"[?？]\W*$", said):
        return Lasting.NO
    form = english.lasts(said)
    return chinese.lasts(said) if form is Lasting.NO and re.search(_HAN, said) else form


def _is_way_of_working(words: str) -> bool:
    return is_about_work(words) and not is_about_the_product(words)


def _plain(text: str) -> str:
    return one_line(text).lower().replace("’", "'")
