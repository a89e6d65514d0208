"""Anchors a quote that was verified before records held anchors, from the project's history."""

from curator.evidence.anchor import QuotedFile
from curator.evidence.kinds import Citation
from curator.evidence.repository import Repository


def find_baseline(citation: Citation, repository: Repository) -> None:
    """Gives the citation its anchor, if it lacks one and history shows the file as it was verified."""
    for then in repository.as_verified(citation) if citation.needs_baseline else ():
        path = then.names(citation.path)[-1]
        if then.has(path) and then.read(path).find(citation.quote):
            quoted = QuotedFile(citation, then.read(path), path)
            citation.anchors = [quoted.anchor(*quoted.likeliest_units())]
            return
