"""What a gate says, in the languages of phrases.json. A claim's own words are never translated."""

import os

from curator.hooks.event import Event
from curator.hooks.gates.hits import RuleHit
from curator.model.agent_lines import as_data, memory_block, size
from curator.model.text import shortened
from curator.system.files import read_state

# Leaves room for the memory that comes with the same prompt.
_BUDGET = 4000
_TRADITIONAL = ("zh_tw", "zh_hk", "zh_mo", "zh_hant")
_PHRASES: dict[str, dict[str, str]] = read_state(os.path.join(os.path.dirname(__file__), "phrases.json"))


def phrase(event: Event, name: str, *values: object) -> str:
    language = event.settings["language"]
    return _PHRASES[_of_locale() if language == "auto" else language][name].format(*values)


def _of_locale() -> str:
    locale = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    return "zh-TW" if locale.lower().replace("-", "_").startswith(_TRADITIONAL) else "en"


def about(event: Event, heading: str, hits: list[RuleHit]) -> str:
    return memory_block(lines_about(event, heading, hits))


def lines_about(event: Event, heading: str, hits: list[RuleHit]) -> list[str]:
    """A heading and a line for each rule, those that refuse first. Each is given whole, or only counted."""
    ordered = sorted(hits, key=lambda hit: not hit.refuses)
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
