"""What a gate says, in English or Traditional Chinese. A claim's own words are never translated."""

import os

from curator.hooks.event import Event
from curator.hooks.gates.hits import RuleHit, refuses
from curator.model.agent_lines import as_data, memory_block, size
from curator.model.text import shortened

# Leaves room for the memory that comes with the same prompt.
_BUDGET = 4000
_TRADITIONAL = ("zh_tw", "zh_hk", "zh_mo", "zh_hant")
_TEXTS = {
    "call refused": (
        "curate refused this call, because it breaks a rule. Follow the rule; do not work around it.",
        "curate 已拒絕這次工具呼叫，因為它違反了規則。請遵守規則，不要繞過。",
    ),
    "call noted": (
        "This call breaks a rule. curate did not stop it: put right what it did, and follow the rule.",
        "這次工具呼叫違反了規則。curate 沒有攔下它：請修正其結果，並遵守規則。",
    ),
    "reply refused": (
        "What you said in this turn breaks a rule. Do what the rule asks, then answer again.",
        "你這一輪的回覆違反了規則。請照規則處理後再回答一次。",
    ),
    "reply noted": (
        "Your previous reply broke a rule. Follow it from now on.",
        "你上一則回覆違反了規則。從現在起請遵守。",
    ),
    "subagent noted": (
        "A subagent's report broke a rule. Check it before you rely on it.",
        "子代理的回報違反了規則。採用之前請先查證。",
    ),
    "output": ("The command's output breaks a rule.", "指令的輸出違反了規則。"),
    "when": (" When: {}", " 適用時機：{}"),
    "advice": (" Advice: {}", " 建議：{}"),
    "matched": (" Matched: {}.", " 符合：{}。"),
    "without": (" without ", " 但缺少 "),
    "decided": (" (decided by {} on {})", "（由 {} 於 {} 決定）"),
    "more": ("And {} more: see `curate gates`.", "另有 {} 條：請見 `curate gates`。"),
    "store file": (
        "curate refused this call: {} is a submitter, and may not change the store's files ({}). "
        "Propose the change with `curate submit --as {}`, or add a new file to inbox/pending/.",
        "curate 已拒絕這次工具呼叫：{} 是提交者，不可更動記憶庫的檔案（{}）。"
        "請用 `curate submit --as {}` 提出修改，或在 inbox/pending/ 新增檔案。",
    ),
    "other actor": (
        "curate refused this call: you are {}, and may not act as {}, whose role is higher. "
        "Propose the change with `curate submit --as {}`, or ask the user to run the command.",
        "curate 已拒絕這次工具呼叫：你是 {}，不可用權限較高的 {} 身分執行。"
        "請用 `curate submit --as {}` 提出修改，或請使用者自行執行。",
    ),
    "setting": (
        "curate refused this call: {} is a submitter, and may not change the setting {}. "
        "Ask the user to run the command.",
        "curate 已拒絕這次工具呼叫：{} 是提交者，不可更動 {} 設定。請使用者自行執行。",
    ),
}


def phrase(event: Event, name: str, *values: object) -> str:
    return _TEXTS[name][_is_chinese(event.settings["language"])].format(*values)


def about(event: Event, heading: str, hits: list[RuleHit]) -> str:
    return memory_block(lines_about(event, heading, hits))


def lines_about(event: Event, heading: str, hits: list[RuleHit]) -> list[str]:
    """A heading and a line for each rule, those that refuse first. Each is given whole, or only counted."""
    ordered = sorted(hits, key=lambda hit: not refuses(event, hit))
    lines: list[str] = []
    for hit in {hit.claim.id: hit for hit in ordered}.values():
        line = _line(event, hit)
        if not lines or sum(map(size, [*lines, line])) <= _BUDGET:
            lines.append(line)
    left_out = len({hit.claim.id for hit in hits}) - len(lines)
    return [phrase(event, heading), *lines, *([phrase(event, "more", left_out)] if left_out else [])]


def _line(event: Event, hit: RuleHit) -> str:
    claim = hit.claim
    matched = shortened(hit.matched.replace("` - `", f"`{phrase(event, 'without')}`"), 300)
    parts = {"when": claim.when, "advice": hit.rule.advice, "matched": matched}
    details = "".join(phrase(event, name, value) for name, value in parts.items() if value)
    decided = phrase(event, "decided", claim.decided_by, claim.decided_at[:10])
    return as_data(f"- [{claim.short_id}] {claim.text}{details}{decided}")


def _is_chinese(language: str) -> bool:
    if language != "auto":
        return language == "zh-TW"
    locale = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    return locale.lower().replace("-", "_").startswith(_TRADITIONAL)
