"""A file as a tree of statements, whatever its language."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from curator.language.terms import Terms
from curator.model.text import one_line, shortened


class Passage:
    """A statement, definition, key, heading or sentence. Its tokens leave out those of its children."""

    def __init__(self, start: int, end: int, parent: Passage | None, name: str = "") -> None:
        self.start = start
        self.end = end
        self.parent = parent
        self.name = name
        self.kind = ""  # "function" or "section", if a quote inside it is tied to it.
        self.tokens: list[str] = []
        self.children: list[Passage] = []
        self.depth: int = parent.depth + 1 if parent else 0
        if parent:
            parent.children.append(self)

    def lineage(self) -> Iterator[Passage]:
        """Itself, and then each one that it stands in."""
        statement: Passage | None = self
        while statement:
            yield statement
            statement = statement.parent

    def family(self) -> Iterator[Passage]:
        """Itself and all that stand in it, in order, but for the sections under a heading."""
        waiting = [self]
        while waiting:
            yield (statement := waiting.pop())
            waiting += (child for child in reversed(statement.children) if child.start < statement.end)

    @property
    def unit(self) -> Passage:
        """The function or section that it stands in. Outside any, the statement is its own unit."""
        return next((each for each in self.lineage() if each.kind), self)

    @cached_property
    def scope(self) -> str:
        """The names of all that it stands in."""
        return ".".join(reversed([each.name for each in self.lineage() if each.name and each is not self]))

    @property
    def title(self) -> str:
        """What a person calls it."""
        name = shortened(one_line(self.name), 60)
        if not name:
            return "the quoted statement"
        return {"function": f"{name}()", "section": f'"{name}"'}.get(self.kind, name)

    def overrides(self, other: Passage) -> bool:
        """Whether it defines the same name, beside the other or under a condition."""
        is_same = self.name == other.name if self.name else self.tokens[:2] == [*other.tokens[:1], "="]
        is_beside = self.parent is other.parent or bool(self.parent and self.parent.is_guard)
        return is_same and is_beside and self.scope == other.scope

    @property
    def is_guard(self) -> bool:
        return self.tokens[:1] in (["if"], ["elif"], ["else"], ["unless"], ["case"]) and not self.name

    @property
    def is_exit(self) -> bool:
        return self.tokens[:1] in (["return"], ["continue"], ["exit"])

    @property
    def is_complaint(self) -> bool:
        return not {"raise", "throw", "warn"}.isdisjoint(self.tokens[:3])

    @cached_property
    def terms(self) -> set[str]:
        """Its words, but for those of an error's message."""
        return terms_of(" ".join(token for token in self.tokens if not (self.is_complaint and " " in token)))


def terms_of(text: str) -> set[str]:
    terms = Terms(text)
    return {*terms.main, *terms.parts}


class Outline:
    def __init__(self) -> None:
        self.statements: list[Passage] = []  # Each before its children.
        self.comments: list[tuple[int, int]] = []
        self.docstrings: list[tuple[int, int]] = []
        self.annotations: list[tuple[int, int]] = []
        self.is_prose = False
        self.is_rough = False  # It has a syntax error, or is too large to parse, so units may be missing.

    def add(self, start: int, end: int, parent: Passage | None, name: str = "") -> Passage:
        self.statements.append(Passage(start, end, parent, name))
        return self.statements[-1]

    def at(self, position: int) -> Passage:
        """The innermost statement there. A comment between statements counts as an empty one."""
        around = (each for each in reversed(self.statements) if each.start <= position < each.end)
        return next(around, None) or Passage(position, position + 1, None)

    def circumstances(self, unit: Passage) -> Iterator[str]:
        """The words outside a unit that decide whether it counts: guards, exits, and later definitions."""
        for each in () if unit.kind == "section" or self.is_prose else self.statements:
            if each.start >= unit.end and each.overrides(unit):
                yield from [each.name] if each.kind else each.tokens
            elif each.start < unit.start and (
                each.is_guard if each.end >= unit.end else each.is_exit and not each.parent
            ):
                yield from each.tokens

    def is_comment(self, position: int) -> bool:
        return any(start <= position < end for start, end in self.comments)

    def is_live(self, position: int) -> bool:
        return not any(start <= position < end for start, end in self.comments + self.docstrings)
