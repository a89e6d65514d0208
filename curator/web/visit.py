"""What all pages share: who is acting, on which store, the request, and the notices after a decision."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import urlencode

from starlette.datastructures import QueryParams

from curator.curation.decide import Outcome, decide
from curator.curation.topic_check import Seen
from curator.errors import CurateError
from curator.model.plan import Step, Who
from curator.model.summary import headline
from curator.model.text import counted
from curator.reader import Reader
from curator.reports.attention import placed
from curator.system.location import Store
from curator.web.review_form import unknown_form
from validator.secrets import mask

_MOST_WARNINGS = 5


class Notice(NamedTuple):
    tone: str  # good, warn or bad
    text: str
    hint: str = ""
    link: str = ""  # The path of the page that tells more.


def notice_of_failure(failure: CurateError) -> Notice:
    return Notice("bad", mask(failure.message), mask(failure.hint))


def warnings(notes: list[str]) -> list[Notice]:
    shown = [Notice("warn", mask(note)) for note in notes[:_MOST_WARNINGS]]
    rest = len(notes) - len(shown)
    return [*shown, Notice("warn", f"And {counted(rest, 'more note')}.")] if rest else shown


def notices_of(outcome: Outcome) -> list[Notice]:
    left = [
        f"Left {counted(number, 'submission')} in the inbox. {why}"
        for why, number in Counter(outcome.left.values()).most_common()
    ]
    done = _done(outcome) if outcome.records else Notice("warn", "Nothing changed.")
    return [done, *warnings(left), *warnings(outcome.notes)]


def _done(outcome: Outcome) -> Notice:
    decided = [change for change in outcome.changes if change.kind == "submission"]
    changed = [claim for claim in outcome.claims if claim.id in outcome.before]
    sentences = [
        f"{state.capitalize()} {counted(number, 'submission')}."
        for state, number in Counter(change.outcome for change in decided).items()
        if state != "pending"
    ]
    if states := Counter(claim.state for claim in changed):
        told = (f"{counted(n, 'claim')} {'is' if n == 1 else 'are'} {state}" for state, n in states.items())
        sentences.append(f"{', '.join(told)}.")
    text = " ".join(sentences) or f"{headline(outcome.changes[0])}."
    link = f"submissions/{decided[0].name}" if len(decided) == 1 else ""
    where = [
        placed(each.store, each.readers) + " Pushed to the remote." * each.pushed for each in outcome.stores
    ]
    return Notice("good", mask(text), mask(" ".join(where)), link)


# With a session of its own, the page respects the lease of an agent that acts under the same name.
_SESSION = "page"


class Site:
    def __init__(self, store: Store, actor: str, root: str, offline: bool) -> None:
        self.store = store
        self.who = Who(actor, _SESSION)
        self.root = root
        self.offline = offline
        self.notices: list[Notice] = []
        self._seen: dict[str, Seen] = {}

    @property
    def role(self) -> str:
        with Reader(self.store) as reader:
            return reader.cache.roles.get(self.who.actor, "")

    def url(self, path: str, **query: object) -> str:
        given = urlencode({name: value for name, value in query.items() if value})
        return f"{self.root}/{path}?{given}" if given else f"{self.root}/{path}"

    def decide(
        self, steps: Sequence[Step], shown: Mapping[str, Seen] | None = None, store: Store | None = None
    ) -> Outcome:
        outcome = decide(store or self.store, self.who, steps, offline=self.offline, shown=shown)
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
