"""Reads a card: a file that holds one memory under a name and a description."""

import re

from curator.submit.importers import phrasing
from curator.submit.importers.labels import is_marked, kind_of, topic_of
from curator.submit.importers.markdown import memories_in
from curator.submit.importers.phrasing import PATTERNS, WORDING, gist, is_label, is_order, plain
from curator.submit.importers.source_files import Frontmatter, Memory
from validator.submission.fields import MAX_DETAIL, MAX_ITEMS, MAX_TEXT


def card_type(fields: Frontmatter, stem: str) -> str:
    prefix = re.split("[_-]", stem.lower())[0]
    return fields.word("type") or (prefix if prefix in WORDING["kind by type"] else "")


def read_card(fields: Frontmatter, body: str, stem: str, statement: str = "") -> list[Memory]:
    """Returns one memory, with the body as its detail. Only a body too long for that is split."""
    name = plain(fields.text("name"))
    statement = plain(statement or fields.text("description"))
    title = name if " " in name else phrasing.name_as_words(name or stem)
    if len(body) > MAX_DETAIL - 10 * MAX_TEXT:
        memories = memories_in(body)
        for memory in memories:
            memory.context = (title, *memory.context)
        memories = [Memory(statement), *memories] if statement else memories
    else:
        statement = _standing_alone(statement, body) or (name if " " in name else "")
        memories = [Memory(statement, body.strip(), is_card=True)] if statement else []
    retired = is_retired_card(fields) or is_marked(name) or is_marked(statement) or _opens_retired(body)
    for memory in memories:
        memory.retired |= retired
        memory.fields |= _labels(memory, card_type(fields, stem), title)
        memory.fields["aliases"] = [plain(each)[:MAX_TEXT] for each in fields.texts("aliases")[:MAX_ITEMS]]
    return memories


def _opens_retired(body: str) -> bool:
    opening = plain(body.lstrip("\n #>").partition("\n")[0])
    return not opening.startswith(("~~", "-", "* ")) and is_marked(opening)


def _standing_alone(description: str, body: str) -> str:
    """Returns the description, finished by the body's first statement if it only names a subject."""
    if description and not is_label(description) and not PATTERNS.announcement.match(description):
        return description
    first = next((memory for memory in memories_in(body[:4000]) if not memory.retired), None)
    if not first:
        return description or plain(body.strip().partition("\n")[0].lstrip("# "))
    opening = first.statement
    if not opening or opening.endswith((":", "：")) or not description:
        rest = "" if opening.endswith(".") else first.rest
        opening, _ = phrasing.text_and_detail(Memory(opening, rest, first.context))
    if gist(description) in gist(opening):
        return opening
    joined = f"{description.rstrip('.:')}: {opening}"
    return joined if len(joined) <= MAX_TEXT else description


def _labels(memory: Memory, declared: str, title: str) -> dict[str, str]:
    kind = WORDING["kind by type"].get(declared) or kind_of(memory)
    labels = {"kind": kind, "topic": topic_of(memory, hint=title)}
    if declared == "project" and kind == "preference" and is_order(memory.statement):
        labels["kind"] = "decision"  # An order about the work, not about how the user likes it done.
    return labels | ({"scope": "user"} if declared == "user" else {})


def is_retired_card(fields: Frontmatter) -> bool:
    return bool(PATTERNS.retired_status.match(fields.word("status")) or fields.text("superseded_by"))
