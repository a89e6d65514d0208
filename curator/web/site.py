"""What all pages share: who is acting, on which store, and what they have yet to be told."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import urlencode

from starlette.datastructures import QueryParams

from curator.curation.decide import Outcome, decide
from curator.curation.topic_check import Seen
from curator.model.plan import Step, Who
from curator.publish.refresh import blocks_following
from curator.system.location import Store
from curator.web.forms import unknown_form
from curator.web.listing import Listing
from curator.web.notices import Notice, notices_of

# With a session of its own, the page respects the lease of an agent that acts under the same name.
_SESSION = "page"


class Site:
    def __init__(self, store: Store, actor: str, root: str, offline: bool) -> None:
        self.store = store
        self.who = Who(actor, _SESSION)
        self.root = root
        self.offline = offline
        self.notices: list[Notice] = []
        self.listing = Listing()
        self._seen: dict[str, Seen] = {}

    def url(self, path: str, **query: object) -> str:
        given = urlencode({name: value for name, value in query.items() if value})
        return f"{self.root}/{path}?{given}" if given else f"{self.root}/{path}"

    def decide(self, steps: Sequence[Step], shown: Mapping[str, Seen] | None = None) -> Outcome:
        with blocks_following(self.store):
            outcome = decide(self.store, self.who, steps, offline=self.offline, shown=shown)
        self.notices += notices_of(outcome)
        return outcome

    def note_seen(self, seen: Seen) -> str:
        """Returns the name by which a form refers to the state of the topics that it was shown with."""
        name = hashlib.sha256(repr(seen).encode()).hexdigest()
        self._seen[name] = seen
        return name

    def seen_by(self, form: QueryParams) -> Seen:
        if form.get("seen") not in self._seen:
            raise unknown_form()
        return self._seen[form["seen"]]

    def take_notices(self) -> list[Notice]:
        taken, self.notices = self.notices, []
        return taken


class Visit(NamedTuple):
    """One request. A page that is shown with a `form` is being shown again because that form was refused."""

    site: Site
    query: QueryParams
    form: QueryParams
    id: str = ""  # From the path.


class Screen(NamedTuple):
    template: str
    values: dict[str, Any]
