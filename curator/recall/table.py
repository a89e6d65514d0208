"""The tables about words that travel with the package. Hooks load this module.

`python -m lexicon.build` writes them. A line is a key and its fields, with tabs between. The lines are sorted
and searched in place, since a hook has no time to make a dictionary of them.
"""

import os

FOLDER = os.path.join(os.path.dirname(__file__), "tables")
LONGEST_LINE = 512  # Bytes.


class Table:
    def __init__(self, name: str) -> None:
        with open(os.path.join(FOLDER, name), "rb") as file:
            self._text = file.read()

    def fields(self, key: str) -> list[str] | None:
        text, start = self._text, f"\n{key}\t".encode(errors="replace")
        # A search through a few lines is quicker than halving down to one.
        low, high = 0, len(text)
        while high - low > 2 * LONGEST_LINE:
            middle = text.rfind(b"\n", 0, (low + high) // 2)
            low, high = (low, middle) if start < text[middle : middle + len(start)] else (middle, high)
        at = text.find(start, low, high)
        return None if at < 0 else text[at + len(start) : text.find(b"\n", at + 1)].decode().split("\t")
