"""Tells at a glance that most prompts state nothing lasting. Every prompt hook loads this module."""

LONGEST_PROMPT = 20_000

# Each pattern of forms.toml that makes a sentence last needs one of these.
_ENGLISH = (
    "always|ever|now on|forward|futur|next time|hencefor|here on|by default|rule|prefer|rather|remember"
    "|in mind|i say|anymore|any more|no more|stop |quit |told you|many times|you keep|ask|permission"
    "|checking with|convention|policy|standard|we use|we don|we do not|we only|circumstances|each time"
    "|any time|anytime|i like|i hate|i don|call me|, not |this repo|this project|this codebase|projects"
)
_CHINESE = (
    "以後|以后|今後|今后|往後|往后|日後|日后|之後|之后|開始|开始|起|下次|下回|一律|永遠|永远|每|凡是|任何|一定|始終|始终"
    "|記住|记住|再|喜歡|喜欢|習慣|习惯|偏好|討厭|讨厌|說過|说过|講過|讲过|禁止|嚴禁|严禁|絕|绝|統一|统一|問|问|確認|确认"
    "|約定|约定|規範|规范|慣例|惯例|規定|规定|預設|默认|默認|叫我|都用|都要|都是|必|總是|总是|老是|一直"
)


def has_cue(prompt: str) -> bool:
    if len(prompt) > LONGEST_PROMPT:
        return False
    cues = _ENGLISH if prompt.isascii() else f"{_ENGLISH}|{_CHINESE}"
    return any(map(prompt.lower().__contains__, cues.split("|")))
