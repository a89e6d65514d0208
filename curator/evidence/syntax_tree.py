"""Outlines code and configuration with tree-sitter. Its grammars name their nodes much alike."""

import os
import re
from functools import cache
from importlib import import_module

from tree_sitter import Language, Node, Parser

from curator.evidence.passages import Outline, Passage

# A grammar's package after `tree_sitter_`, its dialect, and the endings or names of its files.
_GRAMMARS = {
    "python": ".py .pyi",
    "typescript tsx": ".js .jsx .mjs .cjs .tsx",
    "typescript typescript": ".ts .mts .cts",
    "go": ".go",
    "rust": ".rs",
    "java": ".java",
    "c_sharp": ".cs",
    "bash": ".sh .bash .zsh .bashrc .envrc",
    "json": ".json .jsonc .babelrc .eslintrc",
    "yaml": ".yaml .yml",
    "toml": ".toml Pipfile",
}
_CONFIGURATION = ("json", "yaml", "toml")
# What a node does, by its type.
_ROLES = {
    "comment": r".*comment",
    "string": r"(?!concatenated).*(string|string_literal|quote_scalar)|heredoc_body|regex",
    "list": r"module|program|source_file|compilation_unit|(statement_|match_|switch_)?block|do_group"
    r"|(class|interface|enum|constructor|switch)_body|compound_statement|object|dictionary|literal_value"
    r"|(statement|declaration|field_declaration|enum_variant|enum_member_declaration|var_spec)_list"
    r"|(formal_)?parameters|parameter_list|array|list|(block|flow)_sequence",
    "statement": r"(?!compound).*_statement|(else|elif|except|catch|finally)_clause|.*_case|case_item"
    r"|decorator|(marker_)?annotation|attribute_list|const_spec|(.*_)?pair|table(_array_element)?",
    "naming": r".*(definition|declaration|declarator|_item|_spec|assignment|pair)|assignment_expression"
    r"|table(_array_element)?|function_expression|class",
    "function": r"(generator_|arrow_|local_)?function(_definition|_declaration|_item|_expression|_statement)?"
    r"|(method|constructor)_(definition|declaration)|func_literal",
    "annotation": r"type_(predicate_)?annotation|type_parameters",
    "layout": r"[,;{}]|[-=]>|var|let|const|function|export|line_continuation",
    "wrapper": r"parenthesized_expression|formal_parameters",
}
_DOCUMENT_NAME = re.compile(r"(?m)^(?:kind| {0,4}name): *(\S+)")
_SCRIPT_LINE = re.compile(r"(?m)(?<!\S)(#.*)|\S.*?(?=[ \t]+#|$)")
_QUOTE_MARKS = re.compile(r"""^[a-zA-Z]{1,2}(?=["'])|\\?["'`]""")


def grammar_for(name: str, text: str) -> str:
    ending = os.path.splitext(name)[1].lower() or name
    if "." not in name and (program := re.match(r"#!.*\b(?:(python)|(node)|(?:ba|z|da)?sh\b)", text)):
        ending = ".py" if program[1] else ".js" if program[2] else ".sh"
    return next((grammar for grammar, endings in _GRAMMARS.items() if ending in endings.split()), "")


def parsed_outline(text: str, grammar: str) -> Outline:
    package, _, dialect = grammar.partition(" ")
    load = getattr(import_module(f"tree_sitter_{package}"), f"language_{dialect}".rstrip("_"))
    # With one byte for each character, the parser's positions are the text's.
    root = Parser(Language(load())).parse(re.sub(r"[^\0-\x7f]", "x", text).encode()).root_node
    return _Walk(text, package).through(root)


@cache
def _roles(node_type: str) -> set[str]:
    return {role for role, types in _ROLES.items() if re.fullmatch(types, node_type)}


class _Walk:
    def __init__(self, text: str, language: str) -> None:
        self._text = text
        self._language = language
        self._outline = Outline()

    def through(self, root: Node) -> Outline:
        self._outline.is_rough = root.has_error
        waiting: list[tuple[Node, Node, Passage | None]] = [(root, root, None)]
        while waiting:
            node, parent, statement = waiting.pop()
            roles = _roles(node.type)
            if self._is_set_aside(node, parent, roles):
                continue
            if node.type == "block_scalar":
                self._read_lines(node, statement)
            is_listed = "list" in _roles(parent.type) and "list" not in roles
            is_listed |= (parent.type, node.type) == ("arrow_function", "identifier")  # As in `(x) =>`.
            if node.is_named and (is_listed or "statement" in roles):
                statement = self._outline.add(node.start_byte, node.end_byte, statement)
            if node.type == "document" and sum(each.type == "document" for each in parent.children) > 1:
                title = ".".join(_DOCUMENT_NAME.findall(self._text, *node.byte_range)[:2])
                statement = self._outline.add(*node.byte_range, None, title or "document")
            if statement:
                self._read(node, parent, roles, statement)
            if "string" not in roles:
                waiting += ((child, node, statement) for child in reversed(node.children))
        return self._outline

    def _read_lines(self, block: Node, statement: Passage | None) -> None:
        """Each line of a YAML block is a statement: it is most often a script."""
        for line in _SCRIPT_LINE.finditer(self._text, *block.byte_range):
            if line[1]:
                self._outline.comments.append(line.span())
            else:
                self._outline.add(*line.span(), statement).tokens = line[0].split()

    def _is_set_aside(self, node: Node, parent: Node, roles: set[str]) -> bool:
        """Whether it is a comment, a docstring, a type annotation or mere layout."""
        if "comment" in roles:
            self._outline.comments.append(node.byte_range)
            return True
        if "annotation" in roles or (node.type, self._language) == ("type", "python"):
            self._outline.annotations.append(node.byte_range)
        if self._language == "python":
            if node.type == "expression_statement" and node.children[0].type == "string":
                self._outline.docstrings.append(node.byte_range)
                return True
            if node.type in ("type", ":"):
                return parent.type != "slice"
        if parent.type in ("as_expression", "satisfies_expression", "non_null_expression"):
            return node != parent.children[0]
        is_wrapping = node.type in ("(", ")") and "wrapper" in _roles(parent.type)
        return is_wrapping or "layout" in roles or "annotation" in roles

    def _read(self, node: Node, parent: Node, roles: set[str], statement: Passage) -> None:
        if "string" in roles or not node.child_count:
            statement.tokens.append(self._words(node))
        elif node.type.endswith(("binary_expression", "_operator")):
            statement.tokens.append("(")  # Parentheses are dropped, so this keeps the order of operations.
        if "naming" in roles and not statement.name:
            statement.name = self._name(node)
        if self._language in _CONFIGURATION:
            if statement.parent and statement.parent.name:
                statement.parent.kind = "section"
        elif "function" in roles and node.is_named:
            has_name = node.child_by_field_name("name") or "naming" in _roles(parent.type)
            if has_name and not statement.unit.name:  # An unnamed function around named ones is a module.
                statement.unit.kind = ""
            # A callback belongs to the function that it is written in, if there is one.
            if has_name or not statement.unit.kind:
                statement.kind = "function"

    def _name(self, node: Node) -> str:
        fields = ("name", "key", "left", *["type"] * (node.type == "impl_item"))
        name = next(filter(None, map(node.child_by_field_name, fields)), None)
        if self._language == "toml":
            name = node.named_children[0]
        receiver = node.child_by_field_name("receiver")  # Go's methods stand outside their type.
        owner = re.findall(r"(\w+)(?:\[.*\])?\W*$", self._words(receiver)) if receiver else []
        return ".".join([*owner, self._words(name)]) if name else ""

    def _words(self, node: Node) -> str:
        return _QUOTE_MARKS.sub("", self._text[node.start_byte : node.end_byte])
