"""An Epitype vault: a folder of cards, any of which may carry a gate."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from curator.model.rules import rule_problems
from curator.submit.importers.cards import read_card
from curator.submit.importers.documents import Memory, SourceFile, markdown_files, read_document
from curator.submit.importers.frontmatter import Fields, split_frontmatter
from curator.submit.importers.labels import label
from curator.submit.importers.re2_patterns import for_re2

ORIGIN = "epitype"
_GATES = ("forbidden", "require_when", "require_text", "guard_tool", "guard_all_of")
_OWN_FIELDS = (*_GATES, "decision_key", "layer", "incident", "last_verified_at", "captured_at", "verified")
# These narrow a guard. Without them it would stop calls that its author lets through.
_GUARD_CONDITIONS = ("guard_when", "guard_unless", "guard_requires")
_OTHER_GATES = ("turn_check", "write_check", "fence_shell", "guard_sequence")
_KINDS_BY_FIELD = {"decision_key": "decision", "incident": "pitfall"}


def vaults() -> list[Path]:
    try:
        listed = [
            Path(each) for each in json.loads((Path.home() / ".epitype/config.json").read_bytes())["vaults"]
        ]
    except (OSError, ValueError, KeyError, TypeError):
        listed = []
    return [vault for vault in dict.fromkeys([*listed, Path.home() / ".epitype-vault"]) if vault.is_dir()]


def is_card(fields: Fields) -> bool:
    return any(name in fields for name in _OWN_FIELDS)


def read_folder(vault: Path) -> Iterator[SourceFile]:
    for path in markdown_files(vault):
        if path.name != "MEMORY.md" and not path.is_symlink():
            yield read_file(path, "", "global")


def read_file(path: Path, project: str, scope: str) -> SourceFile:
    document = read_document(path, ORIGIN, "user", lambda text: label(_read(text, path), project, scope))
    fields = split_frontmatter(document.text)[0]
    document.author = fields.text("decided_by") or fields.text("approved_by") or document.author
    return document


def _read(text: str, path: Path) -> list[Memory]:
    fields, body = split_frontmatter(text)
    memories = read_card(fields, body, path.stem, _statement(fields))
    for memory in memories:
        # An unreviewed capture is a draft, which Epitype itself never serves.
        memory.retired |= fields.word("verified") == "false"
        memory.fields["kind"] = _kind(fields) or memory.fields["kind"]
    for memory in memories[:1]:
        notes = [f"{name.capitalize()}: {fields.text(name)}" for name in _said_elsewhere(fields, memory)]
        memory.rest = "\n\n".join(filter(None, [*notes, memory.rest]))
        memory.fields |= _claim_fields(fields)
        _add_rule(memory, fields)
    return memories


def _statement(fields: Fields) -> str:
    name, description, advice = fields.text("name"), fields.text("description"), fields.text("advice")
    if advice and advice not in description:
        return f"{(description or fields.text('incident') or name).rstrip('.。')}: {advice}"
    if " " in name and description[:1].islower() and not fields.text("text"):
        return f"{name}: {description}"  # The name is the rule, and the description its reason.
    return fields.text("text") or description


def _said_elsewhere(fields: Fields, memory: Memory) -> list[str]:
    names = ("description", "incident", "advice")
    return [name for name in names if fields.text(name).rstrip(".。") not in memory.statement + memory.rest]


def _kind(fields: Fields) -> str:
    for name, kind in _KINDS_BY_FIELD.items():
        if name in fields:
            return kind
    return "" if fields.word("type") else "preference"  # Its default type is feedback.


def _claim_fields(fields: Fields) -> dict[str, Any]:
    quote = fields.text("owner_quote")
    until = re.match(r"\d{4}-\d\d-\d\d", fields.text("valid_until") or fields.text("expires_at"))
    return {
        "key": fields.text("decision_key"),
        "tier": 1 if fields.word("layer") in ("floor", "resident") else 2,
        "valid_until": until[0] if until else fields.text("valid_until"),
        "evidence": [{"said": quote}] if quote else [],
    }


def _add_rule(memory: Memory, fields: Fields) -> None:
    """A gate that cannot be carried over exactly is left out, named, and kept as words."""
    rule: dict[str, Any] = {}
    lost = [name for name in (*_GUARD_CONDITIONS, *_OTHER_GATES) if name in fields]
    if fields.items("guard_all_of") and fields.text("guard_tool") and not {*lost} & {*_GUARD_CONDITIONS}:
        rule |= {"guard_tool": fields.text("guard_tool"), "guard_all_of": fields.items("guard_all_of")}
    forbidden = [for_re2(pattern) for pattern in fields.items("forbidden")]
    if usable := [pattern for pattern in forbidden if not rule_problems({"forbidden": [pattern]})]:
        rule["forbidden"] = usable
    required = {name: for_re2(fields.text(name)) for name in ("require_when", "require_text")}
    if all(required.values()) and not rule_problems(required):
        rule |= required
    lost += [name for name in _GATES if fields.items(name) and name not in rule]
    lost += ["forbidden"] if 0 < len(usable) < len(forbidden) else []
    if rule:
        memory.fields["rule"] = rule | _rule_options(fields, rule, is_whole=not lost)
        memory.warnings += rule_problems(memory.fields["rule"])
    for name in ("forbidden", "require_when", "require_text"):
        rewritten = [each for each in fields.items(name) if name not in lost and for_re2(each) != each]
        memory.rest += "".join(f"\n\nRewritten for RE2, {name} was: {each}" for each in rewritten)
    if lost:
        memory.warnings.append(f"{', '.join(lost)} cannot be enforced as written; kept in the claim's detail")
        memory.rest += "\n\nNot enforced:\n" + "\n".join(f"- {n}: {', '.join(fields.items(n))}" for n in lost)


def _rule_options(fields: Fields, rule: dict[str, Any], is_whole: bool) -> dict[str, Any]:
    # In Epitype a gate on wording blocks unless it says otherwise, and a guard only reminds.
    usual = "block" if "forbidden" in rule or "require_when" in rule else "note"
    options = {
        "on_hit": fields.word("on_hit") or usual,
        "applies_to": fields.word("applies_to") if fields.word("applies_to") in ("speech", "write") else "",
        "advice": fields.text("guard_advice") or fields.text("advice"),
        "example_blocks": fields.items("example_blocks") if is_whole else [],
        "example_allows": fields.items("example_allows"),
    }
    return {name: value for name, value in options.items() if value}
