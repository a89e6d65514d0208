"""The number of the stored format. A file's own number is read before anything else about it is judged."""

import json
import re

from curator.errors import Refused

FORMAT = 2


def stated_format(header: bytes) -> int:
    """The number that a record's frontmatter or curate.yaml gives; 0 if it gives none."""
    if in_yaml := re.search(rb"^format: *([0-9]{1,9})\b", header, re.MULTILINE):
        return int(in_yaml[1])
    try:
        number = json.loads(header)["format"]
    except (ValueError, KeyError, TypeError, RecursionError):
        return 0
    return number if type(number) is int else 0


def require_known_format(number: int, what: str) -> None:
    """Refuses a newer format: this version would take its files for damage, and remove them."""
    if number > FORMAT:
        raise Refused(
            f"{what} is in format {number}, and this version of curate reads format {FORMAT}.",
            "Upgrade curate-memory on this machine.",
        )
