"""Tells what a person typed from what they pasted. Hooks load this module."""

from curator.recall.ranking import ends_of

_SHORT_PROMPT = 120  # Characters.
_LONGEST_REQUEST = 500
_LETTERS_IN_PROSE = 0.88


def passages(prompt: str) -> list[tuple[str, bool]]:
    """What is worth matching, each with whether it looks pasted.

    A paste drowns the request, which is usually the first line or the last. So those also count alone.
    """
    whole = ends_of(prompt.strip())
    lines = whole.splitlines()
    if len(lines) < 2 or len(whole) <= _SHORT_PROMPT:
        return [(whole, False)]
    outer = [line for line in (lines[0], lines[-1]) if len(line) <= _LONGEST_REQUEST]
    requests = [(line, not _is_prose(line)) for line in outer if not line[0].isspace()]
    return [*requests, (whole, not _is_prose(whole))]


def _is_prose(text: str) -> bool:
    """Code and logs are full of digits and signs."""
    characters = "".join(text.split())
    return sum(map(str.isalpha, characters)) >= _LETTERS_IN_PROSE * len(characters)
