"""Works out what a redaction removes, in order to find it where it was quoted or copied."""

import re
from collections.abc import Container, Iterable, Iterator
from typing import Any

from curator.cache.admission import AddedFile, read_added
from curator.cache.queries import Cache
from curator.cache.records import dropped_ids, entries_of, held_blobs
from curator.cache.submissions import submission_ids
from curator.language.meaning import Meaning
from curator.language.terms import FUNCTION_WORDS, stem
from curator.model import layout
from curator.model.fold import REDACTED_TEXT
from curator.model.record import Change
from curator.system import git_history
from curator.system.git import Git
from validator.submission.checks import texts_in
from validator.submission.schema import Submission

_CONTENT = {"text", "detail", "when", "aliases", "evidence", "rule"}
_FEW = 3  # A word that more files than this have is the project's vocabulary.


class LeakedText:
    """The texts and rare words of the redacted files that git still has, less those that stay in memory."""

    def __init__(
        self, git: Git, cache: Cache, changes: Iterable[Change] = (), records: Container[str] = ()
    ) -> None:
        """`changes` are redactions about to be made. Of the `records`, the curator's words are meant."""
        self._git, self._cache = git, cache
        self._gone = {
            *(c.name for c in changes),
            *dropped_ids(cache),
            *(c.id for c in cache.redacted_claims()),
        }
        starts = {"", *(each[:12] for each in self._gone)}
        history = git_history.history(git, None, "--all", "--reflog") if self._gone else []
        named = [each for each in history if layout.submission_name(each.path)[1] in starts]
        self.files = [file for file in read_added(git, named) if file.id in self._gone]
        self.claims: set[str] = set()  # The texts of the redacted claims.
        phrases = {
            each for file in self.files for text in self._texts(file, records) for each in _phrases(text)
        }
        staying = dict(self._staying()) if phrases else {}
        self._holders = {each: [key for key in staying if f" {each} " in staying[key]] for each in phrases}
        lost = sorted((each for each in phrases if not self._holders[each]), key=len, reverse=True)
        choice = "|".join(lost).replace(" ", r"[\W_]+") or "(?!)"
        self._pattern = re.compile(f"(?<![a-z0-9])(?:{choice})(?![a-z0-9])", re.IGNORECASE)

    def is_in(self, value: Any) -> bool:
        return any(map(self._pattern.search, _texts_in(value)))

    def hidden_in(self, text: str) -> str:
        return self._pattern.sub(REDACTED_TEXT, text)

    def taints(self, tip: str, main: str) -> bool:
        """Whether a ref has a redacted file, or belongs to a history that main has replaced."""
        blobs = {change.new for change in git_history.history(self._git, None, tip)}
        return any(file.change.new in blobs for file in self.files) or not self._git.are_related(tip, main)

    def kept_by(self) -> set[str]:
        """The claims and submissions that stay, although they have a redacted claim's rare words."""
        holders = [self._holders[each] for text in self.claims for each in _phrases(text)]
        return {key for keys in holders if len(keys) <= _FEW for key in keys}

    def _texts(self, file: AddedFile, records: Container[str]) -> Iterator[str]:
        if isinstance(content := file.content, Submission):
            yield from content.body.splitlines()
            yield from _texts_in(
                [claim.model_dump(mode="json", include=_CONTENT) for claim in content.claims]
            )
        elif content:
            kept = {e.change.subject for e in entries_of(self._cache, file.id) if _own_words(e.change)}
            for change in (entry.change for entry in content.entries(file.id, "")):
                if change.name not in self._gone and (file.id in records or change.subject not in kept):
                    yield from _own_words(change)
                elif change.name in self._gone and change.claim and change.claim.text != REDACTED_TEXT:
                    self.claims.add(change.claim.text)
                    yield from _texts_in(change.claim.model_dump(include=_CONTENT))

    def _staying(self) -> Iterator[tuple[str, str]]:
        for claim in self._cache.all_claims(include_retired=True):
            left_out = {"reason", "verified_how", *(_CONTENT if claim.id in self._gone else ())}
            yield claim.id, f" {_plain(' '.join(_texts_in(vars(claim) | dict.fromkeys(left_out))))} "
        blobs = held_blobs(self._cache, submission_ids(self._cache) - self._gone)
        ids = {blob: each for each, blob in blobs.items()}
        present = self._git.sizes(ids)  # A rehearsal has some that git lacks.
        for blob, data in zip(present, self._git.read_blobs(present), strict=True):
            yield ids[blob], f" {_plain(data.decode(errors='replace'))} "


def _texts_in(value: Any) -> list[str]:
    return [text for _, text in texts_in(value)]


def _own_words(change: Change) -> set[str]:
    return {change.reason, change.verification.how if change.verification else ""} - {"", REDACTED_TEXT}


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def _phrases(text: str) -> Iterator[str]:
    """The whole text, and each word that could be the secret in it."""
    if " " in (whole := _plain(text)) and len(whole) >= 8:
        yield whole
    with_symbols = (_plain(word) for word in text.split() if re.search(r"\w[^\w'-]+\w", word))
    yield from (word for word in with_symbols if len(word) >= 6)
    for word in whole.split():
        is_unknown = len(word) >= 6 and word not in FUNCTION_WORDS and Meaning(stem(word)).is_name
        if is_unknown or (len(word) >= 4 and re.search(r"\d", word)):
            yield word
