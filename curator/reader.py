"""Search, for the command line, MCP and the page."""

from __future__ import annotations

from curator.cache.open import open_cache
from curator.evidence.live import recheck
from curator.model.claim import audiences
from curator.search import semantic
from curator.search.find import find
from curator.system.projects import identify

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from curator.model.claim import Claim
    from curator.system.location import Store


def search(
    store: Store,
    query: str,
    *,
    cwd: str,
    limit: int = 10,
    include_retired: bool = False,
    checked: bool = True,
    note: Callable[[str], None] = semantic.to_stderr,
) -> list[Claim]:
    """Claims of all projects, best first, with facts checked against the checkout around `cwd`.

    `note` is told when search by meaning is wanted but cannot be had. Only a caller that checks the
    claims itself may switch `checked` off.
    """
    checkout, host = identify(cwd), store.host
    with open_cache(store) as cache:
        project = cache.project_name(checkout.name)
        reader = audiences(project, host, checkout.folder)
        cosines = semantic.cosines(store, cache, query, note, max(limit, semantic.DEPTH))
        claims = find(cache, query, reader, limit, include_retired=include_retired, cosines=cosines)
    if not checked:
        return claims
    return recheck(claims, checkout, project, host, store.settings["expiry_days"], store=store)
