"""Reads the starter rules. They are submitted like any other claim, and wait for review."""

from pathlib import Path
from typing import Any

import yaml

from curator.submit.importers.source_files import Memory, SourceFile

# Tier 3, since a rule's gate speaks when it matters, so that it need not fill each session.
_LABELS = {"kind": "preference", "topic": "working-rules", "scope": "global", "tier": 3}


def starter_claims() -> list[dict[str, Any]]:
    claims = yaml.safe_load(Path(__file__).with_name("starter_rules.yaml").read_bytes())
    return [{"text": each["text"], "key": each["key"], **_LABELS, "rule": each["rule"]} for each in claims]


def starter_file() -> SourceFile:
    memories = [Memory(claim.pop("text"), fields=claim) for claim in starter_claims()]
    return SourceFile(Path("starter rules"), "starter", "curate", memories)
