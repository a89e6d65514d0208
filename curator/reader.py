"""The one way to read: every claim that a person or an agent sees comes from here. Hooks load this module."""

from __future__ import annotations

from curator.cache.open import open_cache
from curator.model.claim import ACTIVE, KINDS, audiences
from curator.system.projects import identify

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping

    from curator.cache.listing import ClaimFilter
    from curator.cache.queries import Cache
    from curator.cache.rule_index import RuleIndex
    from curator.model.claim import Claim
    from curator.search.duplicates import Related
    from curator.system.location import Store

# What an agent should know before its first prompt. Each is a tier and its kinds.
PINNED = (1, KINDS)
STANDING = (2, ("decision", "preference"))

_PAGE = 16
_FILTERED_MATCHES = 300
_MOST_CHANGES = 40


class Reader:
    """Memory as it stands for someone who works in the folder `cwd`.

    A claim that has expired, or whose evidence fails in that checkout, comes back UNCONFIRMED.
    `cache` is for reading inside a transaction. With `leave_no_state`, slow answers are not remembered.
    """

    def __init__(
        self, store: Store, cwd: str = ".", *, cache: Cache | None = None, leave_no_state: bool = False
    ) -> None:
        self.store = store
        self.host = store.host
        self.checkout = identify(cwd, store.machine)
        self.cache = cache or open_cache(store)
        self.project = self.cache.project_name(self.checkout.name)
        self.audiences = audiences(self.project, self.host, *self.checkout.earlier_names)
        self._owns_cache = cache is None
        self._leave_no_state = leave_no_state

    def __enter__(self) -> Reader:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._owns_cache:
            self.cache.close()

    def checked(self, claims: list[Claim]) -> list[Claim]:
        """These recorded claims as they stand here and now, in the same order."""
        if not any(claim.state == ACTIVE for claim in claims):
            return claims
        from curator.evidence.in_checkout import recheck

        days, store = self.store.settings["expiry_days"], None if self._leave_no_state else self.store
        return recheck(claims, self.checkout, self.project, self.host, days, store=store)

    def claim(self, claim_id: str) -> Claim | None:
        return self.claims([claim_id]).get(claim_id)

    def claims(self, ids: Iterable[str]) -> dict[str, Claim]:
        return {claim.id: claim for claim in self.checked(list(self.cache.claims_by_id(ids).values()))}

    def everything(self, *, include_retired: bool = False) -> list[Claim]:
        return self.checked(self.cache.all_claims(include_retired=include_retired))

    def of_submission(self, submission_id: str) -> list[Claim]:
        return self.checked(self.cache.claims_of(submission_id))

    def linked_to(self, claim_id: str) -> list[Claim]:
        """The claims that it replaced or was replaced by, oldest first."""
        return self.checked(self.cache.linked_claims(claim_id))

    def newest_in_topic(self, audience: str, topic: str, limit: int) -> list[Claim]:
        return self.checked(self.cache.newest_in_topic(audience, topic, limit))

    def with_rules(self) -> list[Claim]:
        return self.checked(self.cache.claims_with_rules())

    def related(self, claim: Claim, *, by_meaning: bool = False) -> list[Related]:
        """The claims that this one may repeat or contradict."""
        from curator.search.duplicates import related

        found = related(self.cache, claim, store=self.store if by_meaning else None)
        checked = self.checked([each.claim for each in found])
        return [each._replace(claim=claim) for each, claim in zip(found, checked, strict=True)]

    def search(
        self,
        query: str,
        limit: int = 10,
        *,
        include_retired: bool = False,
        wanted: ClaimFilter | None = None,
        note: Callable[[str], None] = lambda _: None,
    ) -> list[Claim]:
        """The claims of all projects that match, best first. `note` is told of what limits the answer."""
        if wanted is None or not any(wanted):
            return self.checked(self._matches(query, limit, include_retired, note))
        include_retired = bool(wanted.include_retired or wanted.state or wanted.as_of)
        ids = [claim.id for claim in self._matches(query, _FILTERED_MATCHES, include_retired, note)]
        if len(ids) == _FILTERED_MATCHES:
            note(f"The filters apply to the best {_FILTERED_MATCHES} matches. More words narrow them.")
        passing = {claim.id: claim for claim in self.listed(wanted, among=ids)}
        return [passing[each] for each in ids if each in passing][:limit]

    def listed(
        self,
        wanted: ClaimFilter,
        *,
        among: list[str] | None = None,
        after: str = "",
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Claim]:
        """The claims that pass a filter, by audience, topic and id. With `as_of` they are as recorded then.

        `after` is the last id of the page before, which unlike `offset` costs nothing.
        """
        from itertools import chain, islice

        from curator.cache.listing import Candidates

        end = None if limit is None else offset + limit
        candidates = Candidates(self.cache, wanted, among, after, end)
        if wanted.as_of:
            from curator.cache.as_of import Point

            point = Point(self.store, wanted.as_of)
            batches = (point.claims(self.cache, ids) for ids in candidates.once(point.time))
        else:
            batches = (
                self._in_order(ids) for ids in candidates.now([self.project, *self.checkout.earlier_names])
            )
        return list(islice(filter(candidates.passes, chain.from_iterable(batches)), offset, end))

    def pinned(self, group: tuple[int, tuple[str, ...]], audiences: tuple[str, ...] = ()) -> Pinned:
        """PINNED or STANDING, for the reader's audiences or some of them."""
        return Pinned(self, group, audiences or self.audiences)

    def for_prompt(self, prompt: str) -> list[Claim]:
        """The few claims that bear on a prompt, best first. Often there are none."""
        from curator.search.relevance import relevant_claims

        return self.checked(relevant_claims(self.cache, prompt, self.audiences))

    def decided_since(self, states: Mapping[str, str]) -> list[tuple[Claim, Claim | None]]:
        """Each claim that has left the state that was seen, by short id, with what stands for it now."""
        changed = self.cache.claims_decided_since(states, _MOST_CHANGES)
        heirs = [self.cache.replacement(claim) for claim in changed]
        checked = {claim.id: claim for claim in self.checked([heir for heir in heirs if heir])}
        return [(claim, heir and checked[heir.id]) for claim, heir in zip(changed, heirs, strict=True)]

    def rules(self, gate: str) -> RuleIndex:
        """The reader's rules for one gate. A claim that it offers counts only if `stands` says so."""
        from curator.cache.rule_index import RuleIndex

        return RuleIndex(self.cache, gate, self.audiences)

    def stands(self, claim: Claim) -> bool:
        return self.checked([claim])[0].state == ACTIVE

    def _in_order(self, ids: list[str]) -> list[Claim]:
        claims = self.claims(ids)
        return [claims[each] for each in ids]

    def _matches(
        self, query: str, limit: int, include_retired: bool, note: Callable[[str], None]
    ) -> list[Claim]:
        from curator.search import semantic
        from curator.search.find import find

        cosines = semantic.cosines(self.store, self.cache, query, note, max(limit, semantic.DEPTH))
        return find(
            self.cache, query, self.audiences, limit, include_retired=include_retired, cosines=cosines
        )


class Pinned:
    """The current claims of one tier and some kinds. They are read and checked a few at a time."""

    def __init__(
        self, reader: Reader, group: tuple[int, tuple[str, ...]], audiences: tuple[str, ...]
    ) -> None:
        self._reader = reader
        self.tier, kinds = group
        self._members = (self.tier, audiences, kinds)
        self.size = reader.cache.tier_size(*self._members)

    def pages(self, after: str = "") -> Iterator[list[Claim]]:
        """All of them by id, starting behind the id `after` and going round once."""
        for start, end in ((after, "~"), ("", after)) if self.size else ():
            while start != end and (page := self._reader.cache.tier_page(*self._members, start, end, _PAGE)):
                yield self._reader.checked(page)
                start = page[-1].id
