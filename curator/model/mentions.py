"""Tells mentioning a phrase from using it. Hooks load this module, so it compiles no regular expression."""

MOST_MENTIONS = 3
LONGEST_QUOTATION = 200
_OWN_WORDS = 3
_NEARBY = 120
_BYTES_READ = 4 * (LONGEST_QUOTATION + _NEARBY)

_CLOSING = {'"': '"', "'": "'", "“": "”", "‘": "’", "「": "」", "『": "』", "«": "»", "„": "“", "`": "`"}
_FENCE = "```"
_SENTENCE_ENDS = ("\n", ". ", "! ", "? ", "。", "！", "？")
# Words that show a text to be about wording. Code marks need one, since they also mark advice to be followed.
_CUE_STEMS = (
    *("phras", "word", "quot", "mention", "rule", "forbid", "avoid", "prohibit", "disallow", "pattern"),
    *("remov", "delet", "replac", "instead", "match"),
)
_CUE_WORDS = ("say", "says", "said", "saying", "wrote", "term", "ban", "bans", "banned", "never", "means")
_CHINESE_CUES = (
    *("這句", "这句", "詞", "词", "說", "说", "規則", "规则", "禁", "避免", "不要", "引用"),
    *("移除", "刪", "删"),
)


def is_mention(data: bytes, start: int, end: int) -> bool:
    """Whether these bytes lie in a short quotation that the writer says something about."""
    before = data[max(0, start - _BYTES_READ) : start].decode(errors="ignore")
    phrase = data[start:end].decode(errors="ignore")
    text = before + phrase + data[end : end + _BYTES_READ].decode(errors="ignore")
    first, last = len(before), len(before) + len(phrase.rstrip())
    in_fence = data.count(_FENCE.encode(), 0, start) % 2 == 1
    span = _fenced(text, first) if in_fence else _inline(text, first, last) or _block_quote(text, first)
    if not span or span[1] < last or span[1] - span[0] > LONGEST_QUOTATION:
        return False
    left, right = _unquoted(text[: span[0]])[-_NEARBY:], _unquoted(text[span[1] :])[:_NEARBY]
    if _has_cue(f"{left} {right}"):
        return True
    ends_sentence = text[span[1] - 2] in ".!?。！？" and not right.lstrip(" ")[:1].islower()
    sentence = f"{_sentences(left)[-1]} {'' if ends_sentence else _sentences(right)[0]}"
    return text[span[0]] not in "`>" and _word_count(sentence) >= _OWN_WORDS


def _quotations(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """Paired marks within one line, outermost only."""
    spans: list[tuple[int, int]] = []
    for place in range(start, end):
        if text[place] in _CLOSING and (not spans or place >= spans[-1][1]) and _opens(text, place):
            close = text.find(_CLOSING[text[place]], place + 1, end)
            while close > 0 and _is_apostrophe(text, close):
                close = text.find(_CLOSING[text[place]], close + 1, end)
            if close > 0 and "\n" not in text[place:close]:
                spans.append((place, close + 1))
    return spans


def _opens(text: str, place: int) -> bool:
    """Whether a mark opens a quotation, unlike those in don't, users' or 27"."""
    return text[place] not in "'\"" or not _is_latin(text[place - 1 : place])


def _is_apostrophe(text: str, place: int) -> bool:
    return text[place] in "'’" and _is_latin(text[place + 1 : place + 2])


def _is_latin(letter: str) -> bool:
    return letter.isalnum() and not _is_ideograph(letter)


def _is_ideograph(letter: str) -> bool:
    return "\u3040" <= letter <= "\u9fff"


def _line(text: str, place: int) -> tuple[int, int]:
    return text.rfind("\n", 0, place) + 1, (text + "\n").find("\n", place)


def _inline(text: str, first: int, last: int) -> tuple[int, int] | None:
    spans = _quotations(text, *_line(text, first))
    return next((span for span in spans if span[0] < first and last < span[1]), None)


def _block_quote(text: str, first: int) -> tuple[int, int] | None:
    start, end = _line(text, first)
    return (start, end) if text.startswith(">", start) else None


def _fenced(text: str, first: int) -> tuple[int, int] | None:
    start, end = text.rfind(_FENCE, 0, first), text.find(_FENCE, first)
    return (start, end + len(_FENCE)) if min(start, end) >= 0 else None


def _unquoted(text: str) -> str:
    for start, end in reversed(_quotations(text, 0, len(text))):
        text = f"{text[:start]} {text[end:]}"
    return "\n".join(line for line in text.split("\n") if not line.startswith(">"))


def _sentences(text: str) -> list[str]:
    for end in _SENTENCE_ENDS:
        text = text.replace(end, "\n")
    return text.split("\n")


def _words(text: str) -> list[str]:
    return "".join(letter if _is_latin(letter) else " " for letter in text.lower()).split()


def _word_count(text: str) -> int:
    """Counts words, taking two Chinese or Japanese characters for one."""
    return len(_words(text)) + sum(map(_is_ideograph, text)) // 2


def _has_cue(text: str) -> bool:
    if any(word in _CUE_WORDS or word.startswith(_CUE_STEMS) for word in _words(text)):
        return True
    return any(cue in text for cue in _CHINESE_CUES)
