"""Tab completion of what only the store knows."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from curator.errors import CurateError
from curator.model.claim import SHORT_ID
from curator.model.text import one_line
from curator.system.location import Store

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

Completer = Callable[[click.Context, click.Parameter, str], "list[CompletionItem]"]


def _from_cache(query: str) -> Completer:
    """The query gives each word that starts with ?1, and its description."""

    def complete(context: click.Context, _: click.Parameter, typed: str) -> list[CompletionItem]:
        from click.shell_completion import CompletionItem

        from curator.cache.open import open_cache

        try:
            with open_cache(
                Store(context.params.get("store") or context.find_root().params.get("store"))
            ) as cache:
                rows = cache.db.execute(f"{query} LIMIT 200", [typed]).fetchall()
        except CurateError:
            return []
        return [CompletionItem(word, help=one_line(meaning)) for word, meaning in rows]

    return complete


_STARTS_SO = "id >= ?1 AND id < ?1 || 'g'"
_CLAIMS = f"SELECT substr(id, 1, {SHORT_ID}), json_extract(data, '$.text') FROM claims WHERE {_STARTS_SO}"
actors = _from_cache(
    "SELECT name, value FROM registers WHERE kind = 'role' AND value != '' AND instr(name, ?1) = 1"
)
claim_ids = _from_cache(f"{_CLAIMS} AND state != 'superseded'")
contested_ids = _from_cache(f"{_CLAIMS} AND contested")
pending_ids = _from_cache(
    f"SELECT substr(id, 1, {SHORT_ID}), name FROM submissions WHERE state = 'pending' AND {_STARTS_SO}"
)
