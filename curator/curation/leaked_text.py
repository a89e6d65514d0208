"""Works out what a redaction removes, in order to find it where it was quoted or copied."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from curator.cache.admission import read_added
from curator.cache.queries import Cache
from curator.cache.records import dropped_ids, entries_of
from curator.cache.submissions import submissions_in
from curator.language.meaning import Meaning
from curator.language.terms import FUNCTION_WORDS, stem
from curator.model import layout
from curator.model.fold import REDACTED_TEXT
from curator.model.record import Change, Record
from curator.system import git_history
from curator.system.git import Git
from validator.submission.checks import texts_in

_CONTENT = {"text", "detail", "when", "aliases", "evidence", "rule"}
_FEW = 3  # A word that more files than this have is the project's vocabulary.


class LeakedText:
    """The texts and rare words of redacted files, less those that stay in memory.

    It is read from all that git still has, so it is empty after a purge. `claims`, `files` and `records` are
    about to be redacted; of the last, the curator's words are meant.
    """

    def __init__(
        self,
        git: Git,
        cache: Cache,
        claims: Collection[str] = (),
        files: Collection[str] = (),
        records: Collection[str] = (),
    ) -> None:
        self._claims = {*claims, *(claim.id for claim in cache.redacted_claims())}
        self._files = {*files, *dropped_ids(cache)}
        self.wordings: set[str] = set()  # Of the redacted claims.
        self.origins: set[str] = set()  # What the submissions were imported from.
        self.kept_by: set[str] = (
            set()
        )  # The claims and submissions that stay, with some of those claims' words.
        self._worded: set[str] = set()
        phrases = {each for text in self._texts(git, cache, records) for each in _phrases(text)}
        staying = dict(self._staying(git, cache)) if phrases else {}
        holders = {each: [key for key, text in staying.items() if f" {each} " in text] for each in phrases}
        self.kept_by.update(
            key for each in self._worded if len(holders[each]) <= _FEW for key in holders[each]
        )
        gone = sorted((each.replace(" ", r"[\W_]+") for each in phrases if not holders[each]), key=len)
        self._pattern = re.compile(
            f"(?<![a-z0-9])(?:{'|'.join(gone[::-1]) or '(?!)'})(?![a-z0-9])", re.IGNORECASE
        )

    def is_in(self, value: Any) -> bool:
        return any(self._pattern.search(text) for _, text in texts_in(value))

    def hidden_in(self, text: str) -> str:
        return self._pattern.sub(REDACTED_TEXT, text)

    def _texts(self, git: Git, cache: Cache, records: Collection[str]) -> Iterator[str]:
        starts = {"", *(each[:12] for each in self._files)}
        history = git_history.history(git, None, "--all", "--reflog") if self._files else []
        for file in read_added(
            git, [each for each in history if layout.submission_name(each.path)[1] in starts]
        ):
            if file.id not in self._files or file.content is None:
                continue
            if not isinstance(file.content, Record):
                self.origins |= {file.content.origin} - {""}
                proposed = [claim.model_dump(mode="json", include=_CONTENT) for claim in file.content.claims]
                yield from (text for _, text in texts_in([proposed, file.content.body.splitlines()]))
                continue
            carried = {e.change.subject for e in entries_of(cache, file.id) if _own_words(e.change)}
            for change in [
                *file.content.changes,
                *(c for each in file.content.carries for c in each.changes),
            ]:
                if change.name not in self._claims:
                    yield from (
                        _own_words(change) if file.id in records or change.subject not in carried else ()
                    )
                elif change.claim and change.claim.text != REDACTED_TEXT:
                    self.wordings.add(layout.wording_id(change.claim.text))
                    self._worded.update(_phrases(change.claim.text))
                    yield from (text for _, text in texts_in(change.claim.model_dump(include=_CONTENT)))

    def _staying(self, git: Git, cache: Cache) -> Iterator[tuple[str, str]]:
        for claim in cache.all_claims(include_retired=True):
            fields = vars(claim) | dict.fromkeys(
                {"reason", "verified_how"} | (_CONTENT if claim.id in self._claims else set())
            )
            yield claim.id, f" {_plain(' '.join(text for _, text in texts_in(fields)))} "
        rows = submissions_in(cache, "pending", "promoted", "rejected", "corrected")
        blobs = git.sizes(row.blob for row in rows)  # A rehearsal has some that git lacks.
        rows = [row for row in rows if row.id not in self._files and row.blob in blobs]
        for row, data in zip(rows, git.read_blobs(row.blob for row in rows), strict=True):
            yield row.id, f" {_plain(data.decode(errors='replace'))} "


def _own_words(change: Change) -> set[str]:
    return {change.reason, change.verification.how if change.verification else ""} - {"", REDACTED_TEXT}


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def _phrases(text: str) -> Iterator[str]:
    """The whole text, and each word that could be the secret in it."""
    if " " in (whole := _plain(text)) and len(whole) >= 8:
        yield whole
    yield from (
        each for word in text.split() if len(each := _plain(word)) >= 6 and re.search(r"\w[^\w\s'-]+\w", word)
    )
    for word in whole.split():
        is_unknown = len(word) >= 6 and word not in FUNCTION_WORDS and Meaning(stem(word)).is_name
        if is_unknown or (len(word) >= 4 and re.search(r"\d", word)):
            yield word
