"""Cuts a file into its definitions, sections and statements, free of layout, comments and annotations."""

import os

from curator.evidence.outline.by_grammar import grammar_for, parsed_outline
from curator.evidence.outline.by_lines import markdown_outline, plain_outline
from curator.evidence.outline.passages import Outline
from curator.evidence.quote import Text

_LARGEST_PARSED = 2**19


def outline_of(file: Text, path: str) -> Outline:
    name = os.path.basename(path)
    if (key := f"outline of {name}") not in file.parsed:
        if len(file.text) > _LARGEST_PARSED:
            file.parsed[key] = plain_outline(file.text, "")
        elif grammar := grammar_for(name, file.text):
            file.parsed[key] = parsed_outline(file.text, grammar)
        elif name.lower().endswith((".md", ".mdc", ".mdx", ".markdown")):
            file.parsed[key] = markdown_outline(file.text)
        else:
            file.parsed[key] = plain_outline(file.text, name)
    outline: Outline = file.parsed[key]
    return outline
