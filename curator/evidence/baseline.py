"""Anchors a quote that was verified before records held anchors, from the project's history."""

from collections.abc import Iterator
from datetime import datetime

from curator.evidence.anchor import QuotedFile
from curator.evidence.kinds import Citation
from curator.evidence.repository import Repository

_MOST_LATER_COMMITS = 5


def find_baseline(citation: Citation, repository: Repository) -> None:
    """Gives the citation its anchor, if it lacks one and history shows the file as it was verified."""
    for commit in verified_commits(citation, repository) if citation.needs_baseline else ():
        then = repository.at(commit)
        path = then.names(citation.path)[-1]
        if then.has(path) and then.read(path).find(citation.quote):
            quoted = QuotedFile(citation, then.read(path), path)
            citation.anchors = [quoted.anchor(*quoted.likeliest_units())]
            return


def verified_commits(citation: Citation, repository: Repository) -> Iterator[str]:
    """The commits that may have the file as it was verified, the likeliest first."""
    claim = citation.claim
    when = int(datetime.fromisoformat(claim.verified_at).timestamp()) if claim.verified_at else 0
    if repository.time_of(claim.verified_revision) is not None:
        yield claim.verified_revision
    repository.tell("rev-parse", "--git-dir")  # Tells a checkout that git refuses from one that lacks it.
    if repository.head:
        # The commit was squashed away, or the quote was verified before it was committed.
        yield from repository.tell(
            "rev-list", "-1", "--first-parent", f"--min-age={when}", "HEAD", "--"
        ).split()
        later = repository.tell("rev-list", "--reverse", f"--max-age={when}", "HEAD", "--", citation.path)
        yield from later.split()[:_MOST_LATER_COMMITS]
