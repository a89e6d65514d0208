"""Values that the heading of their column gives away."""

from __future__ import annotations

from validator.secrets import labels
from validator.secrets.detector import Detector, compiled
from validator.secrets.named import Value, in_prose

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from validator.secrets.detector import Hit
    from validator.secrets.plain import Plain


class TableColumn(Detector):
    """The cells under a heading such as Password, in Markdown or in comma- or tab-separated rows."""

    triggers = ("|", ",pass", "password,", "key,", "\t")

    def find(self, plain: Plain) -> Iterator[Hit]:
        if "\n" not in plain.text:
            return
        for row, separator in ((r"^[^|\n]*+\|.*", "|"), (r"^[^,\s]*+,\S.*", ","), (r"^[^\t\n]++\t.*", "\t")):
            if separator in plain.text:
                yield from _cells(plain.text, row, separator)


def _cells(text: str, row_pattern: str, separator: str) -> Iterator[Hit]:
    columns: dict[int, tuple[str, str]] = {}
    last_end = -2
    for row in compiled(row_pattern).finditer(text):
        is_heading, last_end = row.start() > last_end + 1, row.end()
        if is_heading:
            columns = {}
        for index, cell in enumerate(compiled(f"[^{separator}]+").finditer(text, *row.span())):
            if is_heading:
                *_, before, name = ["", "", *cell[0].replace("*", " ").replace("`", " ").split()]
                if len(name) < 60 and (kind := labels.kind_of(name, before)):
                    columns[index] = kind, name
            elif index in columns and len(cell[0].split()) == 1:
                value = Value(cell[0], len(cell[0]) - len(cell[0].lstrip()))
                if in_prose(value, *columns[index]):
                    yield cell.start() + value.start, cell.start() + value.end, columns[index][0]
