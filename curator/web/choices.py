"""What the page's menus offer."""

from __future__ import annotations

from functools import lru_cache
from typing import get_args

from curator.cache.open import open_cache
from curator.system.location import Store
from validator.secrets import mask
from validator.submission.schema import ProposedClaim

CLAIM_CHOICES = {
    name: [str(value) for value in get_args(ProposedClaim.model_fields[name].annotation)]
    for name in ("kind", "scope", "tier")
}
_MOST_CHOICES = 200


def memory_choices(store: Store) -> dict[str, list[str]]:
    with open_cache(store) as cache:
        topics = cache.column("SELECT topic FROM topics GROUP BY 1 ORDER BY total(claims) DESC")
        audiences = cache.column("SELECT DISTINCT audience FROM topics WHERE audience LIKE 'project:%'")
    return {"topic": offered(topics), "project": offered([each.partition(":")[2] for each in audiences])}


def offered(names: list[str]) -> list[str]:
    return sorted(
        name for name in list(dict.fromkeys(names))[:_MOST_CHOICES] if name and masked(name) == name
    )


@lru_cache(4096)
def masked(name: str) -> str:
    """The workflow masks a claim's words, but not the names of projects and hosts."""
    return mask(name)
