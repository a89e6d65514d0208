"""Checks evidence in a work tree at a hook's pace, by remembering the answers that were slow to get.

What is remembered holds no words of a claim or of its quote.
"""

from __future__ import annotations

import os
import time

from curator.evidence.kinds import BROKEN, HOLDS, UNSEEN, Check, Citation
from curator.evidence.seal import are_intact, fingerprint
from curator.evidence.view import CannotSee
from curator.evidence.work_tree import Folder, WorkTree
from curator.system.files import read_state, stamp, write_memo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from curator.system.location import Store
    from curator.system.projects import Project

_GIT_SECONDS = 1.0
_MOST_ON_A_PAGE = 60  # Of 256 pages, so that a hook reads little however much is remembered.
# A unit that has just been cut from its file may be pasted into any other one.
_JUST_CUT_SECONDS, _LOOK_AGAIN_SECONDS = 600, 30


class Glance:
    def __init__(self, checkout: Project, store: Store | None) -> None:
        self._tree = WorkTree(checkout, _GIT_SECONDS) if checkout.git_dir else None
        self._view = self._tree or Folder(checkout.root)
        self._index_path = os.path.join(checkout.git_dir, "index")
        self._folder = store.machine.path("rechecks") if store else ""
        self._pages: dict[str, dict[str, Any]] = {}
        self._changed: set[str] = set()

    def check(self, citation: Citation) -> Check:
        is_listed = not self._tree or self._tree.index.surely_lists(citation.path)
        if is_listed and (check := self._quick_check(citation)):
            return check
        claim = citation.claim
        question = (citation.item, claim.text, claim.verified_at, citation.anchors, is_listed)
        key = fingerprint(self._view.root + repr(question), 8) + claim.id
        page = self._page(key[:2])
        known = page.get(key, {})
        if _is_fresh(known):
            return citation.outcome(*known["outcome"])
        # Stamped before reading, so that an edit made meanwhile is noticed the next time.
        index, stamps = stamp(self._index_path), self._stamps(citation.path)
        if known.get("seals") and are_intact(known["seals"], self._text(known["path"])):
            check = citation.outcome(*known["outcome"])
            check.path, check.seals = known["path"], known["seals"]
        else:
            check = self._slow_check(citation, known.get("baseline", []))
        if self._tree and self._tree.git_has_failed:
            return check
        was_sought = check.result == BROKEN and bool(citation.anchors) and not check.seals
        edited = max((seen[2] / 1e9 for seen in stamps.values() if seen), default=0)
        is_in_flux = was_sought and time.time() - edited < _JUST_CUT_SECONDS
        if not is_listed or was_sought or check.path != citation.path:
            stamps = self._stamps(check.path or citation.path) | stamps | {self._index_path: index}
        page.pop(key, None)
        page[key] = {
            "outcome": [check.result, check.note, check.doubt],
            "stamps": stamps,
            "path": check.path,
            "seals": check.seals,
            "baseline": [] if claim.anchors else citation.anchors or known.get("baseline", []),
            "until": time.time() + _LOOK_AGAIN_SECONDS if is_in_flux else 0,
        }
        self._changed.add(key[:2])
        return check

    def save(self) -> None:
        for name in self._changed if self._folder else ():
            newest = list(self._pages[name].items())[-_MOST_ON_A_PAGE:]
            write_memo(os.path.join(self._folder, f"{name}.json"), dict(newest))

    def _page(self, name: str) -> dict[str, Any]:
        if name not in self._pages:
            self._pages[name] = read_state(os.path.join(self._folder, f"{name}.json")) if self._folder else {}
        return self._pages[name]

    def _quick_check(self, citation: Citation) -> Check | None:
        """The outcome, if it is quicker to find than to remember."""
        if citation.kind == "path" or (citation.kind == "field" and citation.path.endswith(".json")):
            return self._view.check(citation)
        wholes = [anchor.get("whole") for anchor in citation.anchors]
        return (
            citation.outcome(HOLDS) if wholes and fingerprint(self._text(citation.path)) in wholes else None
        )

    def _text(self, path: str) -> str:
        try:
            return self._view.read(path).text if self._view.has(path) else ""
        except CannotSee:
            return ""

    def _slow_check(self, citation: Citation, baseline: list[Any]) -> Check:
        citation.anchors = citation.anchors or baseline
        if self._tree and citation.needs_baseline:
            from curator.evidence.baseline import find_baseline

            try:
                find_baseline(citation, self._tree.repository)
            except CannotSee as why:
                check = self._view.check(citation)
                return check if check.result == BROKEN else citation.outcome(UNSEEN, str(why))
        return self._view.check(citation)

    def _stamps(self, path: str) -> dict[str, list[int]]:
        file = os.path.join(self._view.root, path)
        return {file: stamp(file)}


def _is_fresh(known: dict[str, Any]) -> bool:
    is_due = 0 < known.get("until", 0) < time.time()
    return bool(known) and not is_due and all(stamp(file) == seen for file, seen in known["stamps"].items())
