"""Reads Claude Code's auto-memory: an index named MEMORY.md, and topic files beside it."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from curator.agents.transcript import opening_entry
from curator.submit.importers import epitype, tellonce
from curator.submit.importers.cards import card_type, is_retired_card, read_card
from curator.submit.importers.labels import label
from curator.submit.importers.markdown import memories_in
from curator.submit.importers.phrasing import PATTERNS, name_as_words
from curator.submit.importers.source_files import Memory, SourceFile, markdown_files, read_source
from curator.system.files import read_state, text_at

ORIGIN = "claude-memory"
INDEX = "MEMORY.md"
_LONGEST_HINT = 200  # Past this, an index line holds facts of its own.


def moved_folder(settings: Path) -> Path | None:
    """Returns the folder that the setting `autoMemoryDirectory` names, if it is set."""
    folder = text_at(read_state(str(settings)), "autoMemoryDirectory")
    return Path(os.path.expanduser(folder)) if folder else None


def read_folder(folder: Path, project: str, scope: str = "project") -> Iterator[SourceFile]:
    pointers: dict[str, Memory] = {}
    paths = list(markdown_files(folder))
    for index in (path for path in paths if path.name == INDEX):
        yield _read_index(index, project, scope, pointers)
    for path in paths:
        if path.name != INDEX:
            yield read_file(path, project, scope, pointers.get(os.path.normpath(path)))


def read_file(path: Path, project: str, scope: str = "project", pointer: Memory | None = None) -> SourceFile:
    if path.name == INDEX:
        return _read_index(path, project, scope, {})
    source = read_source(path, ORIGIN, "claude")
    fields, body = source.fields, source.body
    # Both tools keep their files in Claude Code's folders too.
    if epitype.is_card(fields):
        return epitype.read_file(path, project, scope)
    if "atomic_id" in fields:
        return tellonce.read_file(path, project)
    if any(name in fields for name in ("name", "description", "type")):
        source.memories = read_card(fields, body, path.stem)
    else:
        source.memories = _read_notes(body, path.stem, card_type(fields, path.stem))
    for memory in label(source.memories, project, scope):
        memory.retired |= is_retired_card(fields) or bool(pointer and pointer.retired)
    return source


def _read_notes(body: str, stem: str, declared: str) -> list[Memory]:
    memories = memories_in(body)
    for memory in memories:
        if not re.search("^# ", body[:2000], re.MULTILINE):
            memory.context = (name_as_words(stem).capitalize(), *memory.context)
        if declared == "user":
            memory.fields |= {"scope": "user", "kind": "preference"}
    return memories


def _read_index(index: Path, project: str, scope: str, pointers: dict[str, Memory]) -> SourceFile:
    """Reads the index's own memories, and notes in `pointers` its lines that point to a topic file."""
    source = read_source(index, ORIGIN, "claude")
    for memory in memories_in(source.body):
        if line := PATTERNS.pointer.fullmatch(memory.statement.replace("~~", "")):
            name = line["link"] or line["file"] or f"{line['name']}.md"
            target = os.path.normpath(index.parent / unquote(name))
            if os.path.isfile(target):
                pointers[target] = memory
                if len(line["hint"]) <= _LONGEST_HINT and not memory.rest:
                    continue
            if line["link"] and "://" not in name:
                title = "" if line["title"].strip("`").endswith(".md") else line["title"]
                memory.statement = ": ".join(filter(None, [title, line["hint"]]))
                if not line["hint"] and not memory.rest and len(title.split()) < 4:
                    continue
        source.memories += label([memory], project, scope)
    return source


def project_of(memory_folder: Path) -> str:
    """Returns the folder that `projects/<slug>/memory` belongs to, or "" if it is no such folder.

    A slug has a dash for every character that is no ASCII letter or digit, so it cannot simply be read back.
    """
    slug = memory_folder.parent.name
    if memory_folder.name != "memory" or not re.match("-|[A-Za-z]--", slug):
        return ""
    guess = f"{slug[0]}:\\" + slug[3:].replace("-", "\\") if slug[0] != "-" else ""
    return _named_in_sessions(memory_folder.parent) or guess or max(_spellings("", slug), key=_likelihood)


def _slug(path: str) -> str:
    return re.sub("[^A-Za-z0-9]", "-", path)


def _named_in_sessions(folder: Path) -> str:
    entries = (opening_entry(str(path)) for path in sorted(folder.glob("*.jsonl"))[:5])
    named = (text_at(entry, "cwd")[: len(folder.name)] for entry in entries)
    return next((cwd for cwd in named if _slug(cwd) == folder.name), "")


def _spellings(start: str, slug: str) -> Iterator[str]:
    """Yields the paths that fit the slug as far as this machine has folders. The rest is one last name."""
    yield f"{start}/{slug[1:]}" if slug else start
    try:
        names = sorted(os.listdir(start or "/")) if slug else []
    except OSError:
        return
    for name in names:
        if f"{slug}-".startswith(f"-{_slug(name)}-") and os.path.isdir(f"{start}/{name}"):
            yield from _spellings(f"{start}/{name}", slug[len(name) + 1 :])


def _likelihood(path: str) -> tuple[bool, bool, int]:
    return os.path.isdir(path), os.path.exists(f"{path}/.git"), len(os.path.dirname(path))
