"""Brings other tools' memory into the inbox: one submission for each memory that is new."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import validator
from curator.cache.records import writers
from curator.cache.submissions import SubmissionRow, imported_submissions
from curator.errors import Refused
from curator.model import layout
from curator.model.agent_lines import EXPORT_TAG
from curator.model.roles import require_role
from curator.model.text import one_line
from curator.reader import Reader
from curator.submit.importers import instructions, sources
from curator.submit.importers.phrasing import is_label, text_and_detail
from curator.submit.importers.seen_before import ImportHistory, Sighting, project_names_of, sighted
from curator.submit.importers.source_files import SourceFile, as_text
from curator.submit.incoming import Incoming, default_frontmatter, incoming_claims
from curator.submit.submit import Receipt, submit
from curator.system.location import Store
from validator.secrets import mask, scan

MAX_MEMORIES = 50_000
_Read = tuple[SourceFile, list[Sighting]]


class Remark(NamedTuple):
    """Why something was skipped, or what a curator should know about it."""

    path: str
    line: int  # 0 for the whole file.
    message: str
    kind: str = "file"  # As for the validator's problems.


@dataclass
class Imported:
    """What an import did. `sources` counts each origin's files and its new, known and retired memories."""

    dry_run: bool
    sources: dict[str, Counter[str]] = field(default_factory=dict)
    submissions: list[dict[str, Any]] = field(default_factory=list)  # The new ones.
    readers: dict[str, str] = field(default_factory=dict)  # Who can read each store that they go to.
    elsewhere: int = 0  # How many memories were passed over, as being of no project or another.
    left: list[str] = field(default_factory=list)  # The private files that colleagues could have read.
    notes: list[str] = field(default_factory=list)
    skipped: list[Remark] = field(default_factory=list)
    warnings: list[Remark] = field(default_factory=list)

    def count(self, origin: str, what: str, number: int = 1) -> None:
        self.sources.setdefault(origin, Counter(files=0, new=0, known=0, retired=0))[what] += number

    def total(self, what: str) -> int:
        return sum(counts[what] for counts in self.sources.values())

    def as_json(self) -> dict[str, Any]:
        return {
            **vars(self),
            **{what: self.total(what) for what in ("new", "known", "retired")},
            "sources": [{"origin": origin, **counts} for origin, counts in self.sources.items()],
            "skipped": [remark._asdict() for remark in self.skipped],
            "warnings": [remark._asdict() for remark in self.warnings],
        }


class _News(NamedTuple):
    source: SourceFile
    sighting: Sighting
    corrects: SubmissionRow | None

    @property
    def may_be_seen(self) -> bool:
        """Whether it may enter a personal store that other people use."""
        return self.sighting.memory.is_committed or self.source.is_named


def import_sources(
    store: Store,
    actor: str,
    path: str | None,
    *,
    everywhere: bool = False,
    starter: bool = False,
    dry_run: bool = False,
) -> Imported:
    """Imports what is at `path` or else the user's own instructions and this project's memory."""
    cwd, store = os.getcwd(), store.personal
    with Reader(store) as reader:
        require_role(reader.cache.roles, actor, "submitter")
        imported = Imported(dry_run)
        projects = None if everywhere or starter or path is not None else _projects_at_hand(reader, cwd)
        files = [sources.starter_file()] if starter else sources.chosen(store, cwd, path, projects)
        read = _read(files, projects, imported)
        history = ImportHistory(reader, [sighting for _, sightings in read for sighting in sightings])
        news = [each for pair in read for each in _new_in(*pair, history, reader, imported)]
        if news and _is_shared(reader):
            imported.left = sorted({each.source.shown_path for each in news if not each.may_be_seen})
            news = [each for each in news if each.may_be_seen]
        news.sort(key=lambda each: each.sighting.memory.turn)
        incoming = _incoming(news, default_frontmatter(actor, cwd, "import"), history)
    receipts = submit(
        store, actor, incoming, cwd=cwd, session="import", dry_run=dry_run, notes=imported.notes
    )
    for each, receipt in zip(news, receipts, strict=True):
        _record(each, receipt, imported)
    return imported


def _projects_at_hand(reader: Reader, cwd: str) -> set[str]:
    """Returns this project's names or, in the store, where the background works, those imported before."""
    if not Path(cwd).is_relative_to(os.path.realpath(reader.store.path)):
        return {*project_names_of(cwd)}
    rows = [row for cache in reader.caches for row, _ in imported_submissions(cache)]
    # What holds everywhere is filed under the home folder, which is no project for that.
    return {row.project for row in rows if row.source_file} - {*project_names_of(str(Path.home()))}


def _read(files: Iterable[SourceFile], projects: set[str] | None, imported: Imported) -> list[_Read]:
    read, paths, total = [], set(), 0
    for source, found in sighted(files):
        # Instructions are sought only at home and in these projects. Other sources hold any project's.
        is_sought = source.origin == instructions.ORIGIN
        sightings = [each for each in found if projects is None or is_sought or each.found_in in projects]
        imported.elsewhere += len(found) - len(sightings)
        if found and not sightings:
            continue
        imported.count(source.origin, "files", source.path not in paths)
        imported.count(source.origin, "retired", len(source.memories) - len(found))
        paths.add(source.path)
        if source.problem:
            imported.skipped.append(Remark(source.shown_path, 0, mask(source.problem)))
        if (total := total + len(sightings)) > MAX_MEMORIES:
            raise Refused(f"There are over {MAX_MEMORIES:,} memories.", "Import a file or folder at a time.")
        read.append((source, sightings))
    return read


def _new_in(
    source: SourceFile, sightings: list[Sighting], history: ImportHistory, reader: Reader, imported: Imported
) -> list[_News]:
    """Returns the file's new memories, or none if it holds a secret, and counts the known ones."""
    news = []
    for sighting in sightings:
        if history.same_as(sighting) or history.was_rejected(sighting):
            continue
        corrects = history.corrected_by(sighting)
        if corrects or not _is_in_memory(sighting, reader):
            news.append(_News(source, sighting, corrects))
    if news and (secrets := _secrets_in(source, {each for cache in reader.caches for each in cache.allowed})):
        imported.skipped += secrets
        return []
    imported.count(source.origin, "known", len(sightings) - len(news))
    return news


def _is_shared(reader: Reader) -> bool:
    """Tells whether the personal store has a remote that other people write to."""
    others = writers(reader.cache).difference(reader.people)
    return bool(reader.store.remote and (others or reader.cache.serves_a_team))


def _is_in_memory(sighting: Sighting, reader: Reader) -> bool:
    """Tells whether a claim in any state has these words, or Codex took them from our export."""
    memory = sighting.memory
    if re.search(EXPORT_TAG, memory.statement):
        return True
    # Sub-points, or a heading before just a word or two, may be all that a memory says.
    stands_alone = not memory.rest and not is_label(memory.statement)
    texts = (text_and_detail(memory)[0], memory.statement if stands_alone else "")
    return any(
        claim.audience in (f"project:{cache.project_name(sighting.project)}", "global", "user")
        for cache in reader.caches
        for claim in cache.claims_worded(map(layout.wording_id, texts))
        if claim.is_for(reader.people)
    )


def _secrets_in(source: SourceFile, allowed: Collection[str]) -> list[Remark]:
    """Scans the file as it was written, since taking it apart could part a value from its label."""
    found = [(0, "its name holds", each) for each in scan(source.path.name, allowed)]
    found += [(source.first_line + each.line - 1, "it holds", each) for each in scan(source.text, allowed)]
    path = source.shown_path
    return [Remark(path, line, f"{said} a secret ({each.kind})", "secret") for line, said, each in found]


def _incoming(news: list[_News], usual: dict[str, Any], history: ImportHistory) -> list[Incoming]:
    incoming, names = [], set[str]()
    start = datetime.now(UTC) - timedelta(milliseconds=len(news))
    for number, each in enumerate(news):
        memory = each.sighting.memory
        stamps = _given(
            origin=each.source.origin,
            author=one_line(each.source.author)[:200] or "unknown",
            source_file=each.sighting.source_file,
            project=each.sighting.project,
            supersedes_submission=each.corrects and each.corrects.id,
            private=not memory.is_committed,
        )
        if memory.submission:
            stamps.update(source_runtime=usual["source_runtime"], source_file=as_text(each.source.path.name))
            if memory.corrects:  # A file that was not brought along cannot be corrected.
                link = memory.corrects if memory.corrects in names else history.named(memory.corrects)
                stamps["supersedes_submission"] = link or stamps.get("supersedes_submission", "")
            names.add(stamps["source_file"])
            data = validator.stamp(memory.submission, stamps)
        else:
            # The inbox is in order of time, so neighbours in a file stay neighbours there.
            at = (start + timedelta(milliseconds=number)).isoformat(timespec="milliseconds")
            cwd = as_text(memory.folder if each.sighting.project else str(Path.home()))
            text, detail = text_and_detail(memory)
            claim = _given(text=text, **memory.fields, detail=detail)
            data = incoming_claims([claim], **usual | {"submitted_at": at, "cwd": cwd} | stamps).data
        incoming.append(Incoming(data, digest=each.sighting.digest))
    return incoming


def _given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


def _record(news: _News, receipt: Receipt, imported: Imported) -> None:
    """Adds to `imported` what became of a new memory."""
    source, sighting, corrects = news
    memory = sighting.memory
    problems = [problem for problem in receipt.problems if problem.kind != "known"]
    if receipt.new:
        imported.submissions.append(
            {
                "id": None if imported.dry_run else receipt.id,
                "text": text_and_detail(memory)[0],
                "origin": source.origin,
                **{name: memory.fields.get(name) for name in ("kind", "topic", "scope")},
                "project": sighting.project,
                "corrects": corrects and corrects.id,
                "store": receipt.store,
                "path": source.shown_path,
            }
        )
        imported.readers[receipt.store] = receipt.readers
        imported.warnings += [Remark(source.shown_path, 0, each, "rule") for each in memory.warnings]
    if not problems:
        imported.count(source.origin, "new" if receipt.new else "known")
    for problem in problems:
        is_early = corrects and problem.kind == "private" and not memory.is_committed
        message = (
            "it changes what a team has, so it waits until it is committed" if is_early else problem.message
        )
        imported.skipped.append(Remark(source.shown_path, memory.line, message, problem.kind))
