"""Cuts a file into its definitions, sections and statements, free of layout, comments and annotations.

With no grammar for it, Markdown goes by its headings, and any other file by its sections and indentation.
"""

import os
import re
from itertools import accumulate

from curator.evidence.passages import Outline, Passage
from curator.evidence.quote import TOKEN, Text
from curator.evidence.syntax_tree import grammar_for, parsed_outline

_HTML_COMMENT = r"(?s:<!--.*?(?:-->|\Z))"
_COMMENT_LINE = r"(?m:^[ \t]*(?:#|//|;|--\s).*)"
_ANY_COMMENT = rf"{_COMMENT_LINE}|{_HTML_COMMENT}|(?ms:^[ \t]*/\*\s.*?(?:\*/|\Z))"
_UNKNOWN_TO_LEXERS = {
    ".c .h .cc .cpp .hpp .cs": r"(?ms)^[ \t]*#if (?:0|false) *(?:/[^\n]*)?$.*?^[ \t]*#(?:el|endif)",
    ".php .vue .svelte": r"(?m)^[ \t]*(?://|#\s).*",
    ".j2 .jinja .jinja2 .njk .twig": r"(?s)(?<!\$)\{#.*?#\}",
}
_SENTENCE = r"(?s)\S.*?(?:[.!?](?=\s)|[。！？]|(?=\n\|)|\Z)"
_DEFINITION = (
    r"(?:\w+ )*(?:def|fun|func|function|fn|sub) (?:self\.)?(\w+)"
    r"|(?!(?:if|else|for|foreach|while|switch|catch|return)\b)(?:[\w:<>,*&\[\]]+ +)+[*&]*([\w:]+)\([^;]*$"
)
_LARGEST_PARSED = 2**19


def outline_of(file: Text, path: str) -> Outline:
    name = os.path.basename(path)
    if (key := f"outline of {name}") not in file.parsed:
        if len(file.text) > _LARGEST_PARSED:
            file.parsed[key] = _plain_outline(file.text, "")
        elif grammar := grammar_for(name, file.text):
            file.parsed[key] = parsed_outline(file.text, grammar)
        elif name.lower().endswith((".md", ".mdc", ".mdx", ".markdown")):
            file.parsed[key] = _markdown_outline(file.text)
        else:
            file.parsed[key] = _plain_outline(file.text, name)
        for endings, pattern in _UNKNOWN_TO_LEXERS.items():
            if name.endswith(tuple(endings.split())):
                file.parsed[key].comments += [each.span() for each in re.finditer(pattern, file.text)]
    outline: Outline = file.parsed[key]
    return outline


def _markdown_outline(text: str) -> Outline:
    from markdown_it import MarkdownIt

    outline = Outline()
    outline.is_prose = True
    starts = list(accumulate((len(line) + 1 for line in text.split("\n")), initial=0))
    # A comment's opening in backticks is only spoken of.
    outline.comments = [each.span() for each in re.finditer(f"(?<!`){_HTML_COMMENT}", text)]
    visible = _blanked(text, outline.comments)
    headings: list[tuple[str, Passage]] = []
    blocks = MarkdownIt().disable("inline").parse(visible)
    for number, block in enumerate(blocks):
        start, end = (starts[line] for line in block.map or (0, 0))
        if block.type == "heading_open":
            if headings:
                headings[-1][1].end = start
            headings = [(level, heading) for level, heading in headings if level < block.tag]
            section = outline.add(start, len(text), _last(headings), blocks[number + 1].content)
            section.kind = "section"
            headings.append((block.tag, section))
        elif block.type in ("paragraph_open", "fence", "code_block", "html_block"):
            if block.type == "fence":
                comments = re.compile(_COMMENT_LINE).finditer(text, start, end)
                outline.comments += [each.span() for each in comments]
            pieces = re.compile(_SENTENCE if block.type == "paragraph_open" else r"\S.*")
            for piece in pieces.finditer(visible, start, end):
                words = re.findall(r"\w+|[<=]", re.sub(r"^\d+[.)](?!\S)", "", piece[0]))
                outline.add(*piece.span(), _last(headings)).tokens = words
    return outline


def _plain_outline(text: str, name: str) -> Outline:
    """Each line is a statement. Without a file's `name`, comments are known by their usual marks."""
    outline = Outline()
    outline.is_rough = not name
    outline.comments = _comments(text, name)
    enclosing: list[tuple[int, Passage]] = []
    for line in re.finditer(r"(?m)^([ \t]*)(\S.*)", _blanked(text, outline.comments)):
        words = line[2].rstrip()
        if words in ("{", "}"):
            continue
        section = re.fullmatch(r"\[+([^\[\]]+)\]+", words) if not line[1] else None
        depth = -1 if section else len(line[1].expandtabs())
        while enclosing and enclosing[-1][0] >= depth:
            enclosing.pop()
        statement = outline.add(line.start(2), line.end(), _last(enclosing))
        statement.tokens = re.findall(TOKEN, re.sub(r"""[,;"'{}]""", " ", words))
        if section:
            statement.kind, statement.name = "section", section[1]
        elif (head := statement.parent) and head.children == [statement] and not head.kind:
            _name_block(head, text[head.start : head.end][:200].strip())
        for _, outer in enclosing:
            outer.end = line.end()
        enclosing.append((depth, statement))
    return outline


def _name_block(head: Passage, line: str) -> None:
    """Makes a unit of a line with others indented under it, if it defines a function, a key or a target."""
    if definition := re.match(_DEFINITION, line):
        head.kind, head.name = "function", definition[1] or definition[2]
    elif head.unit.kind != "function" and (key := re.match(r"([\w.%/-]+) ?[:=]", line)):
        head.kind, head.name = "section", key[1]


def _last(enclosing: list[tuple[int, Passage]] | list[tuple[str, Passage]]) -> Passage | None:
    return enclosing[-1][1] if enclosing else None


def _comments(text: str, name: str) -> list[tuple[int, int]]:
    from pygments.lexers import find_lexer_class_for_filename

    # Dockerfile.dev is a Dockerfile.
    lexer = find_lexer_class_for_filename(name) or find_lexer_class_for_filename(name.partition(".")[0])
    if not lexer or name.endswith(".txt"):
        return [each.span() for each in re.finditer(_ANY_COMMENT, text)]
    return [
        (start, start + len(value))
        for start, kind, value in lexer().get_tokens_unprocessed(text + "\n")
        if re.match(r"Token\.Comment(?!\.Preproc)", str(kind))
    ]


def _blanked(text: str, spans: list[tuple[int, int]]) -> str:
    """The text with spaces in place of these parts."""
    letters = list(text)
    for start, end in spans:
        letters[start:end] = re.sub(".", " ", text[start:end])
    return "".join(letters)
