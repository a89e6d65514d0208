"""What the gates have done on this machine, and whether each rule still passes its own examples."""

from __future__ import annotations

import os
import time
from collections import Counter
from typing import Any

from curator.cache.open import open_cache
from curator.cache.rule_index import why_not_indexed
from curator.evidence.live import recheck
from curator.hooks.gates import hit_log
from curator.model.claim import Claim
from curator.model.rules import Rule, rule_problems
from curator.system.location import Store

FALSE_ALARM_HITS = 3
_FIELDS = ("rule", "at", "session", "agent", "action", "gate")

Row = dict[str, Any]


def hits(store: Store, days: int = 30) -> list[dict[str, str]]:
    """Oldest first, for today and the UTC days before it.

    Each has `rule` (a claim's id, or `built-in`), `day`, `at`, `session`, `agent`, `action` (`blocked` or
    `noted`) and `gate` (`tool`, `write`, `speech` or `contract`).
    """
    folder = store.machine.path(hit_log.FOLDER)
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    recent = [name for name in names if name >= _first_day(days) and name.endswith(".jsonl")]
    return [
        {"day": name[:10], **{field: str(entry[field]) for field in _FIELDS}}
        for name in recent
        for entry in hit_log.read(os.path.join(folder, name))
        if entry.keys() >= set(_FIELDS)
    ]


def summary(store: Store, days: int = 30) -> Row:
    claims = _claims_with_rules(store)
    logged = hits(store, hit_log.KEEP_DAYS)
    recent = [hit for hit in logged if hit["day"] >= _first_day(days)]
    fired = {hit["rule"] for hit in logged}
    by_rule = _totals(recent, "rule")
    with open_cache(store) as cache:
        texts = {id_: claim.text for id_, claim in cache.claims_by_id(fired).items()}
    texts[hit_log.CONTRACT] = "An agent keeps to its role."
    rules = [_described(claim) for claim in claims]
    return {
        "mode": store.settings["mode"],
        "days": days,
        "hits": len(recent),
        "rules": rules,
        "by_rule": _with_texts(sorted(by_rule, key=lambda row: -row["hits"]), texts),
        "by_day": _totals(recent, "day"),
        "by_session": _totals(recent, "agent", "session"),
        "likely_false_alarms": _with_texts(_repeats(recent), texts),
        "never_fired": [rule for rule in rules if rule["enforced"] and rule["id"] not in fired],
    }


def check_rules(store: Store) -> list[Row]:
    """Every current rule, of all projects, with its `problems`."""
    return [
        {**_described(claim), "examples": _example_count(claim), "ok": not problems, "problems": problems}
        for claim in _claims_with_rules(store)
        for problems in [rule_problems(claim.rule or {})]
    ]


def _first_day(days: int) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(max(0, time.time() - (days - 1) * hit_log.DAY)))


def _claims_with_rules(store: Store) -> list[Claim]:
    with open_cache(store) as cache:
        claims = cache.claims("current AND json_extract(data, '$.rule') IS NOT NULL ORDER BY created_at, id")
    return recheck(claims, None, "", store.host, store.settings["expiry_days"])


def _described(claim: Claim) -> Row:
    reason = why_not_indexed(claim)
    return {
        "id": claim.id,
        "text": claim.text,
        "audience": claim.audience,
        "on_hit": "block" if Rule(claim.rule or {}).blocks else "note",
        "enforced": not reason,
        "reason": reason,
    }


def _example_count(claim: Claim) -> int:
    return sum(len((claim.rule or {}).get(field) or ()) for field in ("example_blocks", "example_allows"))


def _totals(rows: list[dict[str, str]], *fields: str) -> list[Row]:
    keys = [tuple(row[field] for field in fields) for row in rows]
    blocked = Counter(key for key, row in zip(keys, rows, strict=True) if row["action"] == hit_log.BLOCKED)
    return [
        {**dict(zip(fields, key, strict=True)), "hits": count, "blocked": blocked[key]}
        for key, count in Counter(keys).items()
    ]


def _repeats(rows: list[dict[str, str]]) -> list[Row]:
    """An agent that is told a good rule keeps it. One that goes on breaking it is probably doing no wrong."""
    totals = _totals([row for row in rows if row["session"]], "rule", "agent", "session")
    return [row for row in totals if row["hits"] >= FALSE_ALARM_HITS and row["rule"] != hit_log.CONTRACT]


def _with_texts(rows: list[Row], texts: dict[str, str]) -> list[Row]:
    return [{**row, "text": texts.get(row["rule"], "")} for row in rows]
