"""Splits Markdown into memories: one for each bullet, paragraph, table row or procedure."""

import re
import textwrap
from collections.abc import Sequence
from functools import cache

from markdown_it.tree import SyntaxTreeNode as Node

from curator.model.text import shortened
from curator.submit.importers.labels import is_marked, is_retired_heading, unstruck
from curator.submit.importers.phrasing import PATTERNS, is_label, plain, sentences
from curator.submit.importers.source_files import Memory
from validator.submission.fields import MAX_TEXT
from validator.submission.input_text import as_markdown
from validator.submission.prose import block_parser

_LISTS = ("bullet_list", "ordered_list")
_parser = cache(block_parser)


def memories_in(text: str) -> list[Memory]:
    lines = [as_markdown(line) for line in without_generated(text).split("\n")]
    outline = _Outline(lines)
    outline.read_sections(Node(_parser().parse("\n".join(lines))).children)
    return [memory for memory in outline.memories if re.search(r"\w", memory.statement + memory.rest)]


def without_generated(text: str) -> str:
    """Blanks each generated block. A marker that nothing closes hides nothing."""
    lines = text.split("\n")
    start = None
    for number, line in enumerate(lines):
        if start is not None and PATTERNS.generated_end.match(line):
            lines[start : number + 1] = [""] * (number + 1 - start)
            start = None
        elif start is None and PATTERNS.generated_start.match(line):
            start = number
    return "\n".join(lines)


def _inside_html(content: str) -> str:
    if content.lstrip().startswith("<!--"):
        comment, closing, after = content.partition("-->")
        content = "\n" * comment.count("\n") + after if closing else ""
    return "\n".join("" if PATTERNS.layout_tag.fullmatch(line) else line for line in content.split("\n"))


def _words(node: Node) -> str:
    return plain(node.children[0].content) if node.children else ""


def _cell(column: str, value: str) -> str:
    return value if PATTERNS.plain_column.fullmatch(column) else f"{column}: {value}"


def _line(node: Node) -> int:
    return node.map[0] + 1 if node.map else 1


def _is_heading(node: Node) -> bool:
    """Tells whether it is a heading. A sentence with `---` right under it is a sentence and a rule."""
    return node.type == "heading" and (node.markup != "-" or is_label(_words(node)))


class _Outline:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.memories: list[Memory] = []
        self.last: Memory | None = None  # What a code block or a "Why:" would go on from.
        self.sequels: list[str] = []

    def read_sections(self, nodes: Sequence[Node]) -> None:
        headings: dict[int, str] = {}
        section: list[Node] = []
        heading = None
        for node in [*self._unwrapped(nodes), None]:
            level = self._heading_level(node) if node else 1
            if node and not level:
                section.append(node)
                continue
            context = tuple(headings.values())
            if heading and not section and level <= max(headings) and not is_label(context[-1]):
                self._add(heading, context[-1], context[:-1])  # A rule that was written as a heading.
            self._read_blocks(section, context)
            self._close()
            section, heading = [], node
            if node:
                headings = {above: words for above, words in headings.items() if above < level}
                headings[level] = _words(node).rstrip(":： ")
                if len(headings[level]) > MAX_TEXT:  # Prose, which must not be copied into all below it.
                    self._add(node, headings[level], context)
                    headings[level], heading = shortened(headings[level], 80), None

    def _unwrapped(self, nodes: Sequence[Node]) -> list[Node]:
        """Replaces quotes, and tags such as <important>, by the blocks in them, and drops comments."""
        blocks = []
        for node in nodes:
            if node.type == "blockquote":
                blocks += self._unwrapped(node.children)
            elif node.type == "html_block":
                blocks += self._read_again(node, _inside_html(node.content))
            elif node.type == "code_block" and re.match(r"\s*(?:[-*+]|\d+[.)]) ", node.content):
                blocks += self._read_again(node, textwrap.dedent(node.content))  # A list, indented too far.
            elif node.type != "hr":
                blocks.append(node)
        return blocks

    def _read_again(self, node: Node, markdown: str) -> list[Node]:
        with _parser().reset_rules():
            tokens = _parser().disable(["html_block", "code"]).parse(markdown)
        for token in tokens:
            token.map = token.map and [number + _line(node) - 1 for number in token.map]
        return self._unwrapped(Node(tokens).children)

    def _heading_level(self, node: Node) -> int:
        if _is_heading(node):
            return int(node.tag[1])
        is_bold = node.type == "paragraph" and re.fullmatch(r"\*\*[^*]+\*\*:?", node.children[0].content)
        is_title = is_bold and is_label(_words(node)) and not PATTERNS.sequel.match(_words(node) + ":")
        return 7 if is_title else 0

    def _read_blocks(self, nodes: Sequence[Node], context: tuple[str, ...]) -> None:
        lead = ""
        for node, following in zip(nodes, [*nodes[1:], None], strict=False):
            inner = (*context, lead) if lead else context
            introduces = following is not None and following.type in (*_LISTS, "table")
            was_led, lead, words = bool(lead), "", _words(node)
            if node.type in _LISTS:
                self._read_list(node, inner, was_led)
            elif node.type == "table":
                self._read_table(node, inner)
            elif node.type in ("fence", "code_block"):
                if not self.last:
                    self._add(node, "", context)
                self.sequels.append(self._source(node))
            elif self.last and PATTERNS.sequel.match(words):
                self.sequels.append(words)
            elif introduces and words.endswith((":", "：")) and len(sentences(words)[-1]) < MAX_TEXT:
                *before, lead = sentences(words.rstrip(":： ")) or [""]
                if before:
                    self._add(node, "".join(before), context)
                lead = lead.strip()
                self._close()
            else:
                self._add(node, words, context)

    def _read_list(self, node: Node, context: tuple[str, ...], was_led: bool) -> None:
        is_steps = node.type == "ordered_list" and context and not PATTERNS.collection.search(context[-1])
        if self.last and self.sequels and self.sequels[-1].endswith((":", "：")):
            self.sequels.append(self._source(node))
        elif len(node.children) > 1 and (is_steps or (was_led and self._is_enumeration(node))):
            self._add(node, "", context)
            self.sequels.append(self._source(node))
        else:
            for item in node.children:
                self._read_item(item, context)

    def _is_enumeration(self, node: Node) -> bool:
        """Tells whether single words finish the sentence before them: "Supported: Linux, macOS"."""
        sources = [self._source(item) for item in node.children]
        return all(len(source.split()) == 2 and source.isascii() for source in sources)

    def _read_item(self, item: Node, context: tuple[str, ...]) -> None:
        blocks = self._unwrapped(item.children)
        if not blocks or blocks[0].type not in ("paragraph", "heading"):
            self._read_blocks(blocks, context)
            return
        words, below = _words(blocks[0]), blocks[1:]
        if self.last and PATTERNS.sequel.match(words):
            self.sequels.append(self._source(item))
        elif below and below[0].type == "bullet_list" and is_label(words):
            self._close()
            self._read_list(below[0], (*context, words.rstrip(":： ")), was_led=True)
            self._read_blocks(below[1:], (*context, words.rstrip(":： ")))
        else:
            self._add(item, words, context)
            self.sequels += map(self._source, below)

    def _read_table(self, table: Node, context: tuple[str, ...]) -> None:
        header, *rows = [row for part in table.children for row in part.children]
        names = [_words(cell) for cell in header.children]
        for row in rows:
            cells = [(name, _words(cell)) for name, cell in zip(names, row.children, strict=False)]
            first, *others = [_cell(*cell) for cell in cells if cell[1]] or [""]
            separator = "" if not others else "; " if ": " in first else ": "
            self._add(row, first + separator + "; ".join(others), context)
            self.memories[-1].retired |= cells[0][1].startswith("~~") and is_marked(cells[0][1])
        self._close()

    def _add(self, node: Node, words: str, context: tuple[str, ...]) -> None:
        self._close()
        retired = is_marked(words) or any(map(is_retired_heading, context))
        statement = words if retired else unstruck(words)
        self.last = Memory(statement, context=context, line=_line(node), retired=retired)
        self.memories.append(self.last)

    def _close(self) -> None:
        if self.last:
            self.last.rest = "\n\n".join(self.sequels)
            self.last.retired |= bool(re.match(r"(?i)\W*(?:status|state)\W+superseded", self.last.rest))
        self.last, self.sequels = None, []

    def _source(self, node: Node) -> str:
        start, end = node.map or (0, 0)
        return textwrap.dedent("\n".join(self.lines[start:end])).strip()
