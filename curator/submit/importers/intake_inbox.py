"""A shared-memory-intake inbox, whose files already are submissions."""

import re
from collections.abc import Iterator
from pathlib import Path

import validator
from curator.submit.importers import codex_memory
from curator.submit.importers.documents import (
    Memory,
    SourceFile,
    Unreadable,
    markdown_files,
    read_document,
    text_or_nothing,
)
from curator.submit.importers.frontmatter import Fields, split_frontmatter
from curator.submit.importers.labels import topic_of
from curator.submit.importers.phrasing import gist
from validator.problems import Invalid
from validator.submission.fields import MAX_ITEMS
from validator.submission.schema import ProposedClaim

ORIGIN = "intake"
STATES = ("pending", "processed", "rejected")
_LONGEST_CHAIN = 100


def default_folder() -> Path:
    return Path.home() / ".agents/shared-memory-inbox"


def is_submission(fields: Fields) -> bool:
    return "source_runtime" in fields or "claim_status" in fields


def holds_submissions(folder: Path) -> bool:
    return any(is_submission(split_frontmatter(text_or_nothing(path))[0]) for path in markdown_files(folder))


def read_folder(inbox: Path, states: tuple[str, ...] = STATES) -> Iterator[SourceFile]:
    documents = {state: [read_file(path) for path in markdown_files(inbox / state)] for state in STATES}
    # As in that tool, a proposal that is still pending does not undo what was accepted.
    corrected = {"processed": _corrected_by(documents["processed"]), "rejected": set()}
    corrected["pending"] = corrected["processed"] | _corrected_by(documents["pending"])
    withdrawn = _superseded_in_codex() if documents["processed"] else set()
    _take_turns([document for each in documents.values() for document in each])
    for state in states:
        for document in documents[state]:
            if state == "rejected":
                document.problem, document.memories = "", [Memory("", retired=True)]
            for memory in document.memories:
                memory.retired |= document.path.name in corrected[state]
                if state == "processed" and not memory.retired:
                    _drop_claims(memory, withdrawn)
            yield document


def read_file(path: Path) -> SourceFile:
    document = read_document(path, ORIGIN, "", _read)
    document.author = split_frontmatter(document.text)[0].word("source_runtime")
    return document


def _read(text: str) -> list[Memory]:
    try:
        submission = validator.parse(text.encode())
    except Invalid as invalid:
        raise Unreadable(str(invalid)) from None
    claims = submission.proposed_claims()
    if not 0 < len(claims) <= MAX_ITEMS:
        raise Unreadable(f"it has {len(claims)} claims, and a submission has 1 to {MAX_ITEMS}")
    memory = Memory(" ".join(claim.text for claim in claims), submission.body, folder=submission.cwd)
    memory.submission = text.encode()
    if earlier := re.split(r"[/\\]", submission.supersedes_submission)[-1]:
        memory.corrects = earlier.removesuffix(".md") + ".md"
    if not submission.claims:
        topic = topic_of(Memory(memory.statement), hint=submission.title)
        _set_claims(memory, [claim.model_copy(update={"topic": topic}) for claim in claims])
    memory.fields = claims[0].model_dump(include={"kind"})
    return [memory]


def _set_claims(memory: Memory, claims: list[ProposedClaim]) -> None:
    written = {claim.text: claim.model_dump(exclude_defaults=True) for claim in claims}
    memory.submission = validator.stamp(memory.submission, {"claims": list(written.values())})


def _take_turns(documents: list[SourceFile]) -> None:
    """A correction must be submitted after what it corrects."""
    memories = {document.path.name: memory for document in documents for memory in document.memories}
    for memory in memories.values():
        earlier = memories.get(memory.corrects)
        while earlier and memory.turn < _LONGEST_CHAIN:
            memory.turn += 1
            earlier = memories.get(earlier.corrects)


def _corrected_by(documents: list[SourceFile]) -> set[str]:
    return {memory.corrects for document in documents for memory in document.memories}


def _superseded_in_codex() -> set[str]:
    """That tool's curator retires a claim in Codex's memory, and leaves the submission as it was."""
    documents = codex_memory.read_folder(codex_memory.home() / "memories")
    memories = [memory for document in documents for memory in document.memories]
    return {gist(memory.statement) for memory in memories if memory.retired}


def _drop_claims(memory: Memory, withdrawn: set[str]) -> None:
    claims = validator.parse(memory.submission).proposed_claims() if withdrawn else []
    kept = [claim for claim in claims if not any(_opens(gist(claim.text), each) for each in withdrawn)]
    memory.retired = bool(claims and not kept)
    if 0 < len(kept) < len(claims):
        _set_claims(memory, kept)


def _opens(claim: str, retired_line: str) -> bool:
    """The line may have a mark before the claim, and names the replacement after it."""
    return 0 <= retired_line.find(claim) <= len("[state:superseded]:")
