"""Tells mentioning a phrase from using it. A hook loads this module only once a pattern has matched."""

import re

MOST_MENTIONS = 3
LONGEST_QUOTATION = 200
_OWN_WORDS = 3
_NEARBY = 120
_BYTES_READ = 4 * (LONGEST_QUOTATION + _NEARBY)

_FENCE = "```"
_IDEOGRAPH = "[\u3040-\u9fff]"
_LATIN = r"[^\W_\u3040-\u9fff]"
# Paired marks within one line, unlike those in don't, users' or 27".
_QUOTATION = re.compile(
    rf"""(?<!{_LATIN})".*?"|(?:(?<!{_LATIN})'.*?'|‘.*?’)(?!{_LATIN})|“.*?”|「.*?」|『.*?』|«.*?»|„.*?“|`.*?`"""
)
_BLOCK_QUOTE = re.compile(r"(?m)^(>.*)\n?")
_SENTENCE_END = re.compile(r"[\n。！？]|[.!?] ")
# Words that show a text to be about wording. Code marks need one, since they also mark advice to be followed.
_CUE = re.compile(
    "phras|word|quot|mention|rule|forbid|avoid|prohibit|disallow|pattern|remov|delet|replac|instead|match"
    "|(?:say|says|said|saying|wrote|term|ban|bans|banned|never|means)$"
)
_CHINESE_CUE = re.compile("這句|这句|詞|词|說|说|規則|规则|禁|避免|不要|引用|移除|刪|删")


def is_mention(data: bytes, start: int, end: int) -> bool:
    """Whether these bytes lie in a short quotation that the writer says something about."""
    before = data[max(0, start - _BYTES_READ) : start].decode(errors="ignore")
    phrase = data[start:end].decode(errors="ignore")
    text = before + phrase + data[end : end + _BYTES_READ].decode(errors="ignore")
    first, last = len(before), len(before) + len(phrase.rstrip())
    in_fence = data.count(_FENCE.encode(), 0, start) % 2 == 1
    span = _fenced(text, first) if in_fence else _quoted(text, first, last)
    if not span or span[1] < last or span[1] - span[0] > LONGEST_QUOTATION:
        return False
    left, right = _unquoted(text[: span[0]])[-_NEARBY:], _unquoted(text[span[1] :])[:_NEARBY]
    if any(map(_CUE.match, _words(f"{left} {right}"))) or _CHINESE_CUE.search(f"{left} {right}"):
        return True
    ends_sentence = text[span[1] - 2] in ".!?。！？" and not right.lstrip(" ")[:1].islower()
    sentence = f"{_SENTENCE_END.split(left)[-1]} {'' if ends_sentence else _SENTENCE_END.split(right)[0]}"
    # Two Chinese or Japanese characters count as one word.
    own_words = len(_words(sentence)) + len(re.findall(_IDEOGRAPH, sentence)) // 2
    return text[span[0]] not in "`>" and own_words >= _OWN_WORDS


def _quoted(text: str, first: int, last: int) -> tuple[int, int] | None:
    """The quotation around this part of the text, or else the `>` line in which it starts."""
    inline = (each.span() for each in _QUOTATION.finditer(text) if each.start() < first and last < each.end())
    lines = (each.span(1) for each in _BLOCK_QUOTE.finditer(text) if each.start() <= first <= each.end(1))
    return next(inline, None) or next(lines, None)


def _fenced(text: str, first: int) -> tuple[int, int] | None:
    start, end = text.rfind(_FENCE, 0, first), text.find(_FENCE, first)
    return (start, end + len(_FENCE)) if min(start, end) >= 0 else None


def _unquoted(text: str) -> str:
    return _BLOCK_QUOTE.sub("", _QUOTATION.sub(" ", text))


def _words(text: str) -> list[str]:
    return re.findall(f"{_LATIN}+", text.lower())
