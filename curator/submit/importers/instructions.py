"""Reads CLAUDE.md, AGENTS.md and Claude Code's rules, with the files that they take in by `@path`."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from curator.submit.importers.labels import label
from curator.submit.importers.markdown import memories_in, without_generated
from curator.submit.importers.phrasing import PATTERNS, name_as_words
from curator.submit.importers.source_files import SUFFIXES, Memory, SourceFile, markdown_files, read_source
from curator.system.git import Git

ORIGIN = "instructions"
NAMES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md")
_DEEPEST_MENTION = 5  # As in Claude Code.
_MENTION = re.compile(r"`[^`]*`|(?<!\S)@([\w~./-]*[\w])")


def user_files(claude_home: Path, codex_home: Path) -> list[Path]:
    rules = markdown_files(claude_home / "rules")
    return _in_force([claude_home / NAMES[0], *rules, *map(codex_home.joinpath, NAMES)])


def project_files(folder: Path) -> list[Path]:
    """Returns the instruction files at the top of the folder, and those below it that git tracks."""
    listed = Git(str(folder)).ask("ls-files", "-z") or ""
    named = [name for name in listed.split("\0") if os.path.basename(name) in NAMES]
    tracked = [folder / name for name in named if not PATTERNS.foreign_folder.search(name)]
    rules = markdown_files(folder / ".claude/rules")
    return _in_force([*map(folder.joinpath, NAMES), folder / ".claude" / NAMES[0], *rules, *tracked])


def _in_force(paths: list[Path]) -> list[Path]:
    """Returns the files that exist, less any AGENTS.md that an AGENTS.override.md beside it replaces."""
    present = dict.fromkeys(path for path in paths if os.path.exists(path))
    return [path for path in present if path.name != NAMES[2] or path.with_name(NAMES[3]) not in present]


def read_files(paths: list[Path], root: Path | None) -> Iterator[SourceFile]:
    """Reads the files and those that they mention. `root` is the project's, or None for the user's own."""
    queue = [(path, _part_of(path, root), 0) for path in paths]
    seen = set()
    for path, part, depth in queue:
        if (real := os.path.realpath(path)) in seen:
            continue
        seen.add(real)
        # A clone must not copy private files into the store.
        if depth and root and not Path(real).is_relative_to(os.path.realpath(root)):
            problem = "it is outside the project that mentions it; import it by name if you want it"
            yield SourceFile(path, ORIGIN, "", problem=problem)
            continue
        if path.is_symlink() and not real.lower().endswith(SUFFIXES):
            yield SourceFile(path, ORIGIN, "", problem="it is a link to a file that is not Markdown")
            continue
        source = read_source(path, ORIGIN, "user")
        source.text = without_generated(source.text)
        memories = _read(source, part, root)
        committed = _read(replace(source, text=_committed_text(real, root)), part, root) if root else []
        wordings = {repr(replace(memory, line=0)) for memory in committed}
        for memory in memories:
            memory.is_committed = repr(replace(memory, line=0)) in wordings
        if depth < _DEEPEST_MENTION:
            queue += [(mentioned, part, depth + 1) for mentioned in _mentions(memories, path.parent)]
        source.memories = [memory for memory in memories if not PATTERNS.boilerplate.match(memory.statement)]
        yield source


def _committed_text(real: str, root: Path) -> str:
    """Returns the file's text in the checkout's last commit, or "" if it is not there."""
    text = Git(str(root)).ask("cat-file", "blob", f"HEAD:./{os.path.relpath(real, os.path.realpath(root))}")
    return re.sub(r"\r\n?", "\n", text or "").removeprefix("\ufeff") + "\n"


def _part_of(path: Path, root: Path | None) -> str:
    """Returns the subfolder of the project that the file speaks of, or "" for all of it."""
    if not root or not path.is_relative_to(root) or path.name not in NAMES:
        return ""
    return "".join(f"{name}/" for name in path.parent.relative_to(root).parts if name != ".claude")


def _read(source: SourceFile, part: str, root: Path | None) -> list[Memory]:
    path, fields, memories = source.path, source.fields, memories_in(source.body)
    for memory in memories:
        if root and memory.context and _is_project_title(memory.context[0], root):
            memory.context = memory.context[1:]
        if not memory.context and path.name not in NAMES and path.parent.name == "rules":
            memory.context = (name_as_words(path.stem).capitalize(),)
        if patterns := fields.texts("paths") or fields.texts("globs"):
            memory.fields["when"] = "working on " + ", ".join(patterns)
    for memory in label(memories, str(root or ""), "project" if root else "user"):
        memory.part = part
    return memories


def _is_project_title(heading: str, root: Path) -> bool:
    """Tells whether a heading only names the project, like "shop" or "CLAUDE.md for Shop"."""
    is_named = re.sub(r"[\W_]", "", heading.casefold()) == re.sub(r"[\W_]", "", root.name.casefold())
    return is_named or bool(re.search(r"(?:CLAUDE|AGENTS)\.md", heading))


def _mentions(memories: list[Memory], folder: Path) -> Iterator[Path]:
    for memory in memories:
        for name in filter(None, _MENTION.findall("" if memory.retired else memory.statement)):
            path = Path(os.path.normpath(folder / os.path.expanduser(name)))
            # A README or package.json is taken in as background, and is no memory.
            if name.lower().endswith(SUFFIXES) and path.stem != "README" and os.path.isfile(path):
                yield path
