"""Memory for someone who looks after all projects, and stands in none of them."""

from collections.abc import Callable
from typing import Any

from curator.cache.listing import Candidates, ClaimFilter
from curator.cache.queries import Cache
from curator.evidence.in_checkout import recheck
from curator.model.claim import Claim
from curator.reader import Reader
from curator.system.location import Store
from curator.system.projects import known_roots


class OverallReader(Reader):
    """Shows each claim as it stands in the known checkout where it fares worst, and favours no project."""

    def __init__(self, store: Store, cwd: str = ".", *, cache: Cache | None = None) -> None:
        super().__init__(store, cwd, cache=cache)
        known = [each for found in known_roots(store).values() for each in found]
        self.checkouts = {each.root: each for each in known + [self.checkout] * bool(self.checkout.git_dir)}
        for each in self.checkouts.values():
            each.earlier_names += tuple(cache.aliases.get(each.name, each.name) for cache in self.caches)
            self.checked_projects += [each.name, *each.earlier_names]
        self.reaches = ("",)

    def checked(self, claims: list[Claim]) -> list[Claim]:
        claims, days = super().checked(claims), self.store.settings["expiry_days"]
        corrections = [each for cache in self.caches for each in cache.pending_corrections(claims)]
        for each in (each for each in self.checkouts.values() if each is not self.checkout):
            names = {each.name, *each.earlier_names}
            its = {n: claim for n, claim in enumerate(claims) if claim.project in names}
            how: dict[str, Any] = {"store": self.store, "corrections": corrections, "place": each.root}
            there = recheck(list(its.values()), each, each.name, self.host, days, **how)
            for n, claim in zip(its, there, strict=True):
                claims[n] = claim
        return claims

    def count(self, wanted: ClaimFilter) -> int | None:
        """How many claims `listed` has. None if only reading and checking them all would tell."""
        if wanted.state or wanted.as_of or wanted.in_doubt:
            return None
        return sum(Candidates(cache, wanted).count(self.people) for cache in self.caches)

    def _matches(
        self, query: str, limit: int, include_retired: bool, note: Callable[[str], None]
    ) -> list[Claim]:
        """The claims that cite a file of this name come first."""
        citing = (each for cache in self.caches if " " not in query for each in cache.claims_citing(query))
        found = [each for each in citing if each.is_for(self.people) and (include_retired or each.is_current)]
        found += super()._matches(query, limit, include_retired, note)
        return list({each.id: each for each in found}.values())[:limit]


def is_stale(claim: Claim) -> bool:
    return bool(claim.doubt) or claim.cause == "broken"
