"""Gathers what it takes to mend a broken or doubted claim: the commit, the diff and a new quote."""

import re
from bisect import bisect_left
from contextlib import suppress
from difflib import SequenceMatcher
from typing import TYPE_CHECKING, Any, NamedTuple

from rapidfuzz.fuzz import partial_ratio, ratio

from curator.evidence.anchor import QuotedFile
from curator.evidence.baseline import find_baseline, verified_commits
from curator.evidence.kinds import HOLDS, UNSEEN, Check, Citation, citations_in_files
from curator.evidence.outline import outline_of
from curator.evidence.quote import Text
from curator.evidence.repository import Snapshot
from curator.evidence.view import CannotSee, ProjectView
from curator.evidence.work_tree import WorkTree
from curator.model.claim import Claim
from curator.model.text import one_line, printable, shortened
from curator.system.projects import Project
from validator.secrets import mask

if TYPE_CHECKING:
    from curator.evidence.kinds import Evidence

_MOST_DIFF_LINES = 60
_LONGEST_LINE = 200
_LARGEST_SHOWN = 2**19
_LEAST_LIKENESS = 60


class Culprit(NamedTuple):
    id: str
    date: str
    author: str
    subject: str


class Repair(NamedTuple):
    """What became of one piece of evidence. All its text is masked."""

    number: int  # In the claim's evidence, from 0.
    is_broken: bool  # Or else in doubt.
    reason: str
    path: str
    commit: Culprit | None  # None if the change is not committed, or history does not show it.
    diff: list[str]  # From the file as it was verified to the work tree, near the evidence.
    replacement: "Evidence | None"  # For a broken quote: the line that is most like it.

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"commit": self.commit and self.commit._asdict()}


def repairs(claim: Claim, checkout: Project, host: str) -> list[Repair]:
    """One for each piece of evidence that is broken or in doubt in this checkout of the claim's project."""
    found = []
    tree = WorkTree(checkout)
    for citation in citations_in_files(claim, host) if checkout.git_dir else ():
        with suppress(CannotSee):
            find_baseline(citation, tree.repository)
            if (check := tree.check(citation)).gravity and check.result != UNSEEN:
                found.append(_repair(citation, check, tree))
    return found


def _repair(citation: Citation, check: Check, tree: WorkTree) -> Repair:
    path, is_broken = check.path or citation.path, check.result != HOLDS
    versions = map(tree.repository.at, verified_commits(citation, tree.repository))
    then = next((each for each in versions if not each.check(citation).gravity), None)
    lines = _masked_lines(tree, path)
    return Repair(
        number=list(citation.claim.evidence).index(citation.item),
        is_broken=is_broken,
        reason=mask(str(check) if is_broken else check.doubt),
        path=mask(one_line(path)),
        commit=_culprit(citation, check, then) if then else None,
        diff=_diff(citation, check, then, lines) if then else [],
        replacement=_replacement(citation, check, tree, lines)
        if is_broken and citation.quote and lines
        else None,
    )


def _culprit(citation: Citation, check: Check, then: Snapshot) -> Culprit | None:
    """The commit since `then` at which the evidence came to stand as badly as now, found by halving."""
    repository = then.repository
    paths = {check.path or citation.path, *repository.at(repository.head).names(citation.path)}
    commits = repository.tell(
        "rev-list", "--reverse", "--topo-order", f"{then.commit}..HEAD", "--", *paths
    ).split()
    first = bisect_left(
        commits, True, key=lambda each: repository.at(each).check(citation).gravity >= check.gravity
    )
    if first == len(commits):
        return None
    fields = repository.tell("log", "-1", "--format=%H%x00%cs%x00%an%x00%s", commits[first], "--").split("\0")
    return Culprit(*fields[:2], *(shortened(mask(one_line(each)), _LONGEST_LINE) for each in fields[2:4]))


def _diff(citation: Citation, check: Check, then: Snapshot, now: list[str]) -> list[str]:
    """The changes to the lines that the evidence rests on."""
    path = then.check(citation).path
    before = _masked_lines(then, path)
    if not before:
        return []
    old = _watched_lines(citation, then.read(path), path, before)
    shown: list[str] = []
    matcher = SequenceMatcher(None, list(map(str.strip, before)), list(map(str.strip, now)))
    for group in matcher.get_grouped_opcodes(2):
        edited = (range(start, end + 1) for edit, start, end, _, _ in group if edit != "equal")
        if any(map(old.intersection, edited)):
            shown.append(f"@@ line {group[0][3] + 1} @@")
            for edit, start, end, new_start, new_end in group:
                shown += [f"-{line}" for line in before[start:end] if edit != "equal"]
                shown += [f"{' ' if edit == 'equal' else '+'}{line}" for line in now[new_start:new_end]]
    rest = len(shown) - _MOST_DIFF_LINES
    return [shortened(printable(line), _LONGEST_LINE) for line in shown[:_MOST_DIFF_LINES]] + [
        f"... {rest} more lines"
    ] * (rest > 0)


def _watched_lines(citation: Citation, file: Text, path: str, lines: list[str]) -> set[int]:
    if not citation.quote:
        name = re.findall(r"[\w-]+", str(citation.item.get("field", "")).partition("[")[0])[-1:]
        value = str(citation.item.get("equals") or "\0")
        return {
            number
            for number, line in enumerate(lines, 1)
            if value in line or any(each in line for each in name)
        }
    quoted = QuotedFile(citation, file, path)
    places = [place for anchor in citation.anchors for place in anchor["places"] if place["role"] != "other"]
    units = list(filter(None, map(quoted.counterpart, places))) or quoted.units("comment")
    return {number for unit in units for number in quoted.lines(unit)}


def _replacement(citation: Citation, check: Check, tree: WorkTree, lines: list[str]) -> "Evidence | None":
    """The live line that is most like the quote: in the unit that had it or, if that is gone, in its file."""
    file, quote = tree.read(check.path), one_line(citation.quote)
    outline, scored = outline_of(file, check.path), []
    visible = {line.strip() for line in lines}  # A line with a secret is not among these.
    is_lost = not check.lines and not file.find(citation.quote)
    for number, line in enumerate(re.finditer(r"(?m)^[ \t]*(.*)", file.text), 1):
        words = line[1].strip()
        is_near = is_lost or number in check.lines
        if (
            is_near
            and 3 < len(words) <= _LONGEST_LINE
            and words in visible
            and outline.is_live(line.start(1))
        ):
            scored.append(((ratio(quote, words) + partial_ratio(quote, words)) / 2, words))
    likeness, words = max(scored, default=(0, ""))
    return {"file": check.path, "quote": words} if likeness >= _LEAST_LIKENESS else None


def _masked_lines(view: ProjectView, path: str) -> list[str]:
    """The file is masked whole: a line of a private key looks harmless without the lines around it."""
    try:
        text = view.read(path).text if view.has(path) else ""
    except CannotSee:
        return []
    return mask(text).split("\n") if 0 < len(text) <= _LARGEST_SHOWN else []
