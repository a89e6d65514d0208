"""How people and models mark a memory as no longer holding.

Only a mark counts. "`old_api` is deprecated" is a memory that holds.
"""

import re

from curator.submit.importers.frontmatter import Fields

_STATES = (
    "superseded|obsolete|outdated|retired|archived|rejected|withdrawn|revoked|retracted|deprecated|stale"
    "|no longer (?:true|valid|applies|current)|已废弃|已廢棄|已过时|已過時|已作废|已作廢|已取代|廃止"
)
_REMARK = r"(?:[ ,:]+(?:by|on|as of|since|see|\d)[^\])]{0,200})?"
_TAG = rf"(?:[\[(（【`](?:(?:status|state|lifecycle)[:=] ?)?`?(?:{_STATES})`?{_REMARK}[\])）】`])"
_MARKED = re.compile(
    rf"^\W{{0,3}}{_TAG}"
    # After a name, "(deprecated)" or "(stale)" describes the thing named.
    rf"|(?![(`](?:deprecated|stale|rejected|archived)){_TAG}[. ]{{0,2}}$"
    r"|^\W{0,3}(?:superseded|obsolete|outdated|retired|retracted|withdrawn|已作废|已作廢)"
    r"(?: ?[:：|—–]| - | by | on | \(|,? \d{4}-)"
    r"|[.;,|—–(\[] ?superseded(?: by\b|[.;:,)]|$| [\d(])|\[superseded\b"
    r"|\b(?:status|state|lifecycle)[:=] ?`?superseded\b"
    rf"|(?:^|[.;,|—–(\[] ?)(?:status|lifecycle)[:=] ?`?(?:{_STATES})\b",
    re.IGNORECASE,
)
_NOUNS = "notes?|memor(?:y|ies)|rules?|entries|items|decisions?|patterns?|claims?|facts?|info(?:rmation)?"
_RETIRED_HEADING = re.compile(
    rf"\W*(?:(?:{_STATES}|archives?)(?: ?(?:/|and|or|&) ?)?)+(?: (?:{_NOUNS}))?(?: ?\(.*\))?\W*|.*{_TAG}\W*",
    re.IGNORECASE,
)
_STRUCK = re.compile(r"(`[^`]*`)|~~[^~](?:[^~]|~(?!~)){0,2000}~~")
_EPITAPH = re.compile(rf"\W*(?:$|fixed|resolved|done|removed|solved|no longer|{_STATES}|已)", re.IGNORECASE)
_RETIRED_STATUS = re.compile(rf"{_STATES}|closed|deleted|inactive|disabled|expired")


def is_retired_heading(heading: str) -> bool:
    return is_marked(heading) or bool(_RETIRED_HEADING.fullmatch(heading[:300]))


def is_marked(statement: str) -> bool:
    if statement.startswith("~~") and _EPITAPH.match(unstruck(statement)):
        return True
    return bool(_MARKED.search(statement))


def unstruck(statement: str) -> str:
    """Without the words that are struck through."""
    if "~~" not in statement:
        return statement
    return " ".join(_STRUCK.sub(lambda found: found[1] or "", statement).split()).lstrip("→—–:> ")


def is_retired_card(fields: Fields) -> bool:
    return bool(_RETIRED_STATUS.match(fields.word("status")) or fields.text("superseded_by"))
