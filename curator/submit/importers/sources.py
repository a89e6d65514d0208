"""Finds the sources on this machine, and tells which format a file or folder is in."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from curator.errors import Refused
from curator.submit.importers import (
    claude_memory,
    codex_memory,
    epitype,
    instructions,
    intake_inbox,
    tellonce,
)
from curator.submit.importers.documents import (
    MARKDOWN_SUFFIXES,
    Memory,
    SourceFile,
    markdown_files,
    text_or_nothing,
)
from curator.submit.importers.frontmatter import split_frontmatter
from curator.submit.importers.starter import starter_claims
from curator.system.projects import identify

EXPORT_MARK = "<!-- curate:export -->"
_FORMATS = (
    "Give a Codex or Claude Code memory folder, a project, a Markdown file, "
    "a shared-memory-intake inbox, an Epitype vault or a Tellonce store."
)


def native_documents(projects: Iterable[str]) -> Iterator[SourceFile]:
    """What the agents themselves read. `projects` are checkouts to look in, besides those they remember."""
    return filter(_is_foreign, _native_documents(projects))


def _is_foreign(document: SourceFile) -> bool:
    return not document.text.lstrip().startswith(EXPORT_MARK)


def _native_documents(projects: Iterable[str]) -> Iterator[SourceFile]:
    config, codex_home = claude_memory.config_folder(), codex_memory.home()
    for folder in codex_memory.memory_folders(codex_home):
        yield from codex_memory.read_folder(folder)
    yield from _claude_memories(config)
    if moved := claude_memory.moved_folder(config / "settings.json"):
        yield from claude_memory.read_folder(moved, "", "user")
    own = instructions.user_files(config, codex_home)
    yield from instructions.read_files(own, None)
    for root in _roots(projects):
        if moved := claude_memory.moved_folder(root / ".claude/settings.local.json"):
            yield from claude_memory.read_folder(root / moved, str(root))
        # The home folder can be a project too, and then .claude is both.
        yield from instructions.read_files(
            [f for f in instructions.project_files(root) if f not in own], root
        )


def all_documents(projects: list[str]) -> Iterator[SourceFile]:
    yield from native_documents(projects)
    yield from intake_inbox.read_folder(intake_inbox.default_folder())
    for vault in epitype.vaults():
        if not claude_memory.project_of(vault):
            yield from epitype.read_folder(vault)
    for root in _roots(projects):
        yield from tellonce.read_folder(root / tellonce.FOLDER, str(root))


def _roots(projects: Iterable[str]) -> list[Path]:
    remembered = map(claude_memory.project_of, claude_memory.memory_folders(claude_memory.config_folder()))
    folders = filter(os.path.isdir, [*projects, *remembered])
    return [Path(root) for root in dict.fromkeys(identify(folder).root for folder in folders)]


def _claude_memories(config: Path) -> Iterator[SourceFile]:
    for folder in claude_memory.memory_folders(config):
        project = claude_memory.project_of(folder)
        yield from claude_memory.read_folder(folder, project, "project" if project else "user")


def starter_document() -> SourceFile:
    claims = [{"scope": "global", **claim} for claim in starter_claims()]
    memories = [Memory(claim.pop("text"), claim.pop("detail", ""), fields=claim) for claim in claims]
    return SourceFile(Path("starter rules"), "starter", "curate", memories)


def documents_at(path: Path, cwd: str) -> Iterable[SourceFile]:
    """Memory that names no project, and lies in none, is taken for that of `cwd`."""
    if not os.path.exists(path):
        raise Refused(f"There is no file or folder {path}.", _FORMATS)
    documents = _in_folder(path, cwd) if path.is_dir() else _in_file(path, cwd)
    if not (found := list(filter(_is_foreign, documents))):
        raise Refused(f"There is no memory to import at {path}.", _FORMATS)
    return found


def _in_file(path: Path, cwd: str) -> Iterable[SourceFile]:
    if path.name == tellonce.DATABASE:
        return tellonce.read_folder(path.parent, cwd)
    if path.suffix.lower() not in (*MARKDOWN_SUFFIXES, ".txt", ""):
        raise Refused(f"{path} is not a Markdown file.", _FORMATS)
    text = text_or_nothing(path)
    fields = split_frontmatter(text)[0]
    if intake_inbox.is_submission(fields):
        if path.parent.name not in intake_inbox.STATES:
            return [intake_inbox.read_file(path)]
        return [each for each in intake_inbox.read_folder(path.parent.parent) if each.path == path]
    if path.name == codex_memory.SUMMARY or codex_memory.is_its_text(text) or _is_under_codex(path):
        return codex_memory.read_file(path)
    if "atomic_id" in fields:
        return [each for each in tellonce.read_folder(path.parent, cwd) if each.path.stem == path.stem]
    remembered = claude_memory.project_of(path.parent)
    if epitype.is_card(fields) and not remembered:
        return [epitype.read_file(path, "", "global")]
    is_card = path.name not in instructions.NAMES and ("name" in fields or "type" in fields)
    if remembered or is_card or path.name == claude_memory.INDEX:
        return [claude_memory.read_file(path, remembered or _project_around(path.parent, cwd))]
    if any(map(path.is_relative_to, (claude_memory.config_folder(), codex_memory.home()))):
        return instructions.read_files([path], None)
    home = str(path.parent) if path.name in instructions.NAMES and path.is_relative_to(cwd) else cwd
    return instructions.read_files([path], Path(identify(_project_around(path.parent, home)).root))


def _in_folder(folder: Path, cwd: str) -> Iterable[SourceFile]:
    def holds(*names: str) -> bool:
        return any((folder / name).exists() for name in names)

    if holds("curate.yaml") and holds("inbox"):
        raise Refused(f"{folder} is a curate store.", "Stores share their memory by `curate sync`.")
    if folder == Path.home():
        return all_documents([cwd])
    if holds(tellonce.DATABASE) or folder.match(tellonce.FOLDER):
        return tellonce.read_folder(folder, cwd)
    if folder.name == ".tellonce":
        return tellonce.read_folder(folder / "memory", cwd)
    if any(intake_inbox.holds_submissions(folder / state) for state in intake_inbox.STATES):
        return intake_inbox.read_folder(folder)
    if folder.name in intake_inbox.STATES and intake_inbox.holds_submissions(folder):
        return intake_inbox.read_folder(folder.parent, (folder.name,))
    if folder.name == "rollout_summaries":
        return _each_file(folder, cwd)
    if holds(codex_memory.SUMMARY, codex_memory.RAW, "rollout_summaries") or _is_codex_memory(folder):
        return codex_memory.read_folder(folder)
    if found := _in_agent_home(folder):
        return found
    if claude_memory.project_of(folder / "memory"):
        folder /= "memory"
    if project := claude_memory.project_of(folder):
        return claude_memory.read_folder(folder, project)
    if holds(".epitype") or folder in epitype.vaults() or _holds_epitype_cards(folder):
        return epitype.read_folder(folder)
    if holds(claude_memory.INDEX) and not holds(*instructions.NAMES):
        return claude_memory.read_folder(folder, _project_around(folder, cwd))
    if holds(".git", ".claude", ".tellonce", *instructions.NAMES):
        found = list(
            instructions.read_files(instructions.project_files(folder), Path(identify(str(folder)).root))
        )
        return [*found, *tellonce.read_folder(folder / tellonce.FOLDER, str(folder))]
    return _each_file(folder, cwd)


def _in_agent_home(folder: Path) -> list[SourceFile]:
    """~/.claude, its projects/, ~/.codex, or a copy of one."""
    found = list(_claude_memories(folder.parent if folder.name == "projects" else folder))
    for memories in filter(_is_codex_memory, codex_memory.memory_folders(folder)):
        found += codex_memory.read_folder(memories)
    if found or folder in (claude_memory.config_folder(), codex_memory.home()):
        found += instructions.read_files(instructions.user_files(folder, folder), None)
    return found


def _each_file(folder: Path, cwd: str) -> Iterator[SourceFile]:
    for path in markdown_files(folder):
        yield from _in_file(path, cwd)


def _is_codex_memory(folder: Path) -> bool:
    return (
        folder.parent == codex_memory.home()
        or (folder / codex_memory.SUMMARY).exists()
        or codex_memory.is_its_text(text_or_nothing(folder / codex_memory.HANDBOOK))
    )


def _is_under_codex(path: Path) -> bool:
    return any(map(path.is_relative_to, codex_memory.memory_folders(codex_memory.home())))


def _holds_epitype_cards(folder: Path) -> bool:
    if (folder / ".git").exists() and any((folder / name).exists() for name in instructions.NAMES):
        return False
    cards = (split_frontmatter(text_or_nothing(path))[0] for path in islice(markdown_files(folder), 200))
    return any(epitype.is_card(fields) and "description" in fields for fields in cards)


def _project_around(folder: Path, otherwise: str) -> str:
    """A checkout of dotfiles in the home folder does not make everything under it that project's."""
    project = identify(str(folder))
    return project.root if project.git_dir and Path(project.root) != Path.home() else otherwise
