"""Finds values that their name gives away: in settings, code, options, tables and sentences."""

from collections.abc import Iterator

from validator.secrets import secret_names as names
from validator.secrets import value_checks as checks
from validator.secrets.detector import DecodedText, Detector, SecretSpan, compiled, without_punctuation

_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."
_NAME_END = "(?:" + "|".join(sorted(names.STEMS)) + r")[\w-]{0,40}"
_ASSIGNS = (
    r"""["'`*\]]{0,3}[ \t]{0,40}(?::=|=>|===?|\?="""
    r"""|(?:: ?&?(?:'static )?[\w.\[\]<>?]{3,24}(?: \| None)?| string) ="""
    r"""|:-(?=[^\s}]{1,200}\})|[:=](?!:))"""
    r"""(?:\*\*(?= ))?[ \t]{0,40}"""
)
# A name and a value that are two fields: XML, a call's arguments, a Kubernetes variable.
_PAIRS = (
    r"""["']? (?i:value)=|["']?,?\s{1,40}"?value"?: ?|["'], ?(?=["'])|\((?=["'])"""
    r"|>\s{0,40}(?:<!\[CDATA\[|<string>|<value>)?|</key>\s{0,40}<string>"
)
_NEXT_LINE = r"(?:[|>][-+]?)?\r?\n(?:\s{0,9}```\w{0,9}\r?\n)?[ \t]{0,40}(?:- |value: )?"
_VERBS = (
    "is|was|has|been|be|now|still|set|reset|changed|rotated|updated|to|currently|just|remains|as|value|of"
)
_ENGLISH = (
    rf"""["'`*]{{0,3}}(?: \([^()\n]{{1,40}}\))?(?:(?: (?:{_VERBS})\b){{0,5}}(?: ?[:=,]| ?->| [-|—–→])?"""
    r"|(?: (?:for|of|on|in|at|to|we|I|you|used|from)(?: [^\s,;]{0,40}[^\s,;.:]){1,6}?"
    r"(?: (?:is|was|to)\b:?|:)))"
)
_CHINESE = r"[`*]{0,2} ?(?:[^\x00-\x7f。]{0,8}(?:[是为為成到用:=はー는]了?|です))?:? ?"
_QUOTED = r"""[br]?(?:"{1,3}([^"\n]+)"|'{1,3}([^'\n]+)'|`([^`\n]+)`|\*\*([^*\s]+)\*\*)"""
# Up to a space, a quote, another script, an escaped line end, or the next field.
_BARE = r"""["']?((?:(?![&;,?][\w-]{1,40}[=:]|\\[nr]|</|\]\]>)[!#-&(-_a-~\xc0-\u052f])++)"""
_SCHEME = r"""["'`]?(?i:bearer|basic|token|bot|apikey|api-key|key|ssws|splunk|oauth|negotiate|ntlm) +"""
_CITES = (
    r"(?i)\b(?:commit|fix(?:ed)?|merged?|revert(?:ed)?|claim|record|submission|sha\d*|digest|checksum|session|id)"
    r"\b(?! (?:token|secret|key|cookie))|\bkey:\S"
)
# People make these up, as they do passwords. Other secrets' names often hold a vault entry's name.
_SIGNING_SECRET = (
    r"(?i)(?:jwt|session|cookie|auth|app|client|webhook|signing|hmac)_?secret(?:_?key)?$|^SECRET_KEY$"
)
_SEARCHES = r"\b(?:[ef]?grep|rg|sed|awk|perl)\b[^\n|;]*\Z"
_PATTERN_SYNTAX = r"\\[KSsw]|\(?(?:\.[*+]|\[\^)|/ ?\{|//"
_LONG_VALUE = 128


class Candidate:
    """The word or quoted string at one place in a text."""

    __slots__ = ("end", "quoted", "start", "text")

    def __init__(self, text: str, position: int) -> None:
        quoted = text.startswith(('"', "'", "`", "**", 'b"', "b'", 'r"', "r'"), position)
        match = compiled(_QUOTED).match(text, position) if quoted else None
        self.quoted = bool(match)
        match = match or compiled(_BARE).match(text, position)
        self.start = match.start(match.lastindex or 0) if match else position
        found = match[match.lastindex or 0] if match else ""
        self.text = found if self.quoted else without_punctuation(found)
        self.end = self.start + len(self.text)


def is_cited_id(text: str, start: int, end: int) -> bool:
    """Whether a value is hexadecimal, and its sentence speaks of a commit, a claim or a digest."""
    if not compiled(r"[0-9a-f]{7,64}|" + checks.UUID).fullmatch(text, start, end):
        return False
    sentence = compiled(r"\n|[.!?] ").split(text[max(0, start - 100) : start])[-1]
    return bool(compiled(_CITES).search(sentence))


class NamedValue(Detector):
    """Finds the value that follows a name such as DB_PASSWORD."""

    triggers = names.STEMS

    def find(self, decoded: DecodedText) -> Iterator[SecretSpan]:
        text, position = decoded.text, 0
        while match := compiled(_NAME_END).search(decoded.lower, position):
            start, position = match.span()
            if not match[0].isascii():
                position = start + len(match[0].rstrip(_NAME_CHARACTERS))
            if not _has_promise(text, position):
                continue
            lead = text[max(0, start - 60) : start]
            before = lead.rstrip(_NAME_CHARACTERS)
            name = lead[len(before) :] + text[start:position]
            kind = names.kind_of(name, _last_word(before))
            if not kind or "arn:" in before.rpartition(" ")[2]:
                continue
            for value, is_secret in _readings(text, position, kind, name, before):
                if is_secret:
                    yield value.start, value.end, kind
                # Reading a long value again for each name inside it would be quadratic.
                if is_secret or (len(value.text) > _LONG_VALUE and not value.quoted):
                    position = value.end
                    break


def _last_word(before: str) -> str:
    words = before.removesuffix(" ")
    return words[len(words.rstrip(_NAME_CHARACTERS)) :]


def _has_promise(text: str, position: int) -> bool:
    """Whether a value could follow. After most mentions of a key or a token come only plain words."""
    ahead = text[position : position + 120]
    return bool(compiled(r"[^a-zA-Z ,.-]|[a-z][A-Z]|[a-zA-Z-]{16}|^ +\S+(?:$| -)").search(ahead))


def _readings(
    text: str, position: int, kind: str, name: str, before: str
) -> Iterator[tuple[Candidate, bool]]:
    """Each way to read a value after a name, with whether that value is a secret."""
    if link := compiled(_ASSIGNS).match(text, position):
        yield from _assigned(text, link.end(), kind, name, before, link[0])
        return
    if (
        kind != names.POSSIBLE
        and before.endswith("# ")
        and (link := compiled(r"\s{1,9}(?:```\w{0,9}\s{1,2})?").match(text, position))
    ):
        yield from _alone_on_its_line(text, link.end(), kind, name)
    if kind == names.POSSIBLE and name.islower() and name.isalpha() and name != "key":
        return
    if text[position : position + 1] != " " and (link := compiled(_PAIRS).match(text, position)):
        value = Candidate(text, link.end())
        is_listed = link[0].rstrip().endswith((",", "(")) or (link[0][0] == ">" and before[-1:] != "<")
        yield value, _in_prose(value, kind, name) if is_listed else _is_set(value, kind, name, literal=True)
    if link := compiled(r"[ \t]{1,40}").match(text, position):
        value = Candidate(text, link.end())
        if name.startswith("--") and _is_command(text, value):
            return
        if name.startswith("--") or name in ("requirepass", "masterauth", "-storepass", "-keypass"):
            is_last = compiled(r"""[ \t]*(?:$|[`"'\r]| -|\\)""").match(text, value.end)
            if value.quoted or is_last:
                yield value, _is_set(value, kind, name, literal=True)
        if kind == names.PASSWORD and value.quoted and text[value.end] != "`":
            # As in Gradle, or `with passphrase "..."`.
            is_setting = name.lower() not in ("password", "pass") and not name.islower()
            yield value, (is_setting or " " in value.text) and checks.is_assigned_password(value.text)
        yield value, _is_spoken(text, value, kind, name) and not _is_short_id(value)
    yield from _said(text, position, kind, name)


def _is_short_id(value: Candidate) -> bool:
    return (
        len(value.text) <= 12
        and checks.is_hex(value.text)
        and (len(value.text) == 10 or not value.text.isdigit())
    )


def _is_spoken(text: str, value: Candidate, kind: str, name: str) -> bool:
    return _in_prose(value, kind, name) and not is_cited_id(text, value.start, value.end)


def _said(text: str, position: int, kind: str, name: str) -> Iterator[tuple[Candidate, bool]]:
    links = [
        compiled(_ENGLISH + r"(?: |(?<=:)\s{1,9}(?:```\w{0,9}\n)?)(?![a-z]{1,9} )").match(text, position)
    ]
    links.append(compiled(_ENGLISH + r"(?<= is|was| to|..:) (?!the |a )").match(text, position))
    if not (name + text[position : position + 4]).isascii():
        links.append(compiled(_CHINESE).match(text, position))
    for link in filter(None, links):
        value = Candidate(text, link.end())
        is_quoted_word = kind == names.PASSWORD and value.quoted and link[0].endswith((" is ", "是", "为"))
        if is_quoted_word and not checks.is_code(value.text):
            yield value, " " in value.text and checks.is_assigned_password(value.text)
            yield value, checks.is_chosen_word(value.text)
        if kind == names.PASSWORD and link[0].endswith(" is "):
            yield value, checks.is_joined_phrase(value.text)
        yield value, _is_spoken(text, value, kind, name) and not (link[0] == " " and _is_short_id(value))


def _assigned(
    text: str, position: int, kind: str, name: str, before: str, link: str
) -> Iterator[tuple[Candidate, bool]]:
    if text[position : position + 1] in "|>\r\n" and (below := compiled(_NEXT_LINE).match(text, position)):
        yield from _alone_on_its_line(text, below.end(), kind, name)
        return
    if kind != names.POSSIBLE and (scheme := compiled(_SCHEME).match(text, position)):
        value = Candidate(text, scheme.end())
        yield value, checks.is_token(value.text, 8) or checks.stands_out(value.text)
        return
    value = Candidate(text, position)
    if value.quoted and value.text[0] in " ),":
        return
    if compiled(_PATTERN_SYNTAX).match(text, position) and compiled(_SEARCHES).search(before):
        return  # A command that reads the secret: grep -oP 'PASSWORD=\K.*'
    if before.endswith("/") and link == ":" and kind == names.PASSWORD:
        return  # /etc/passwd:12
    if link == "=" and _is_command(text, value):
        return
    is_variable = link == "=" and (name.isupper() or name[0] == "-" or before.endswith((";", "&", "?")))
    is_literal = (value.quoted and text[value.end] != "`") or is_variable
    yield value, _is_set(value, kind, name, literal=is_literal)
    if kind == names.PASSWORD and not value.quoted and not before.rpartition("\n")[2].strip(" \t-*"):
        is_last = compiled(r"[ \t\r]*$| +#").match(text, value.end)
        yield value, bool(is_last) and _is_plain_word(value.text) and checks.is_chosen_word(value.text)


def _is_command(text: str, value: Candidate) -> bool:
    """Whether backticks in a shell's syntax hold a command, and not a credential in Markdown."""
    if not value.quoted or text[value.end] != "`":
        return False
    return " " in value.text or not checks.is_credential(value.text)


def _alone_on_its_line(text: str, position: int, kind: str, name: str) -> Iterator[tuple[Candidate, bool]]:
    value = Candidate(text, position)
    is_alone = compiled(r"""["'`]?[ \t\r]*$""").match(text, value.end)
    yield value, bool(is_alone) and _in_prose(value, kind, name)


def _is_plain_word(word: str) -> bool:
    return word.replace("-", "").isalpha() and word.islower() and word.count("-") != 1


def _is_set(value: Candidate, kind: str, name: str, *, literal: bool) -> bool:
    """Whether an assigned value is a secret. `literal` says that its syntax rules out code and prose."""
    word = value.text
    if kind == names.PASSWORD and literal:
        is_call = not value.quoted and not word.isalpha() and "_" not in word[:1] and checks.is_code(word)
        return not is_call and checks.is_assigned_password(word)
    if kind == names.SECRET and literal and compiled(_SIGNING_SECRET).search(name):
        return checks.is_token(word) or (
            len(word) >= 8 and _is_set(value, names.PASSWORD, name, literal=True)
        )
    if kind == names.POSSIBLE:
        return _in_prose(value, kind, name)
    return checks.is_token(word) or (_is_chosen(word, kind, name) and checks.stands_out(word))


def _is_chosen(word: str, kind: str, name: str) -> bool:
    """Whether a person could have made this value up. A lexer's token or a secret's name is not one."""
    if kind == names.PASSWORD:
        return True
    if word.isdigit() or len(word) < 8 or name.lower() == "token":
        return False
    return name.isupper() or not (word.islower() and word.count("-") + word.count("_") + word.count("/"))


def _in_prose(value: Candidate, kind: str, name: str) -> bool:
    word = value.text
    if kind == names.PASSWORD:
        return checks.stands_out(word)
    if len(word) < 16:
        return kind == names.SECRET and not word.islower() and not word.isdigit() and checks.stands_out(word)
    # A bare "key" is often a claim's or a map's, and then an id or a digest is no secret.
    if name.lower() in ("key", "keys") and kind == names.POSSIBLE:
        chunks = compiled("[A-Za-z0-9]+").findall(word)
        if all(checks.is_hex(chunk) or len(chunk) < 12 for chunk in chunks) or word.islower():
            return False
    return checks.is_token(word, 16) and not word.lower().startswith(("sha256", "sha512", "pk_", "aaaa"))


class TableColumn(Detector):
    """Finds the cells under a heading such as Password, in Markdown or comma- or tab-separated rows."""

    triggers = frozenset(["|", ",pass", "password,", "key,", "\t"])

    def find(self, decoded: DecodedText) -> Iterator[SecretSpan]:
        if "\n" not in decoded.text:
            return
        for row, separator in ((r"^[^|\n]*+\|.*", "|"), (r"^[^,\s]*+,\S.*", ","), (r"^[^\t\n]++\t.*", "\t")):
            if separator in decoded.text:
                yield from _cells(decoded.text, row, separator)


def _cells(text: str, row_pattern: str, separator: str) -> Iterator[SecretSpan]:
    columns: dict[int, tuple[str, str]] = {}
    last_end = -2
    for row in compiled(row_pattern).finditer(text):
        is_heading, last_end = row.start() > last_end + 1, row.end()
        if is_heading:
            columns = {}
        for index, cell in enumerate(compiled(f"[^{separator}]+").finditer(text, *row.span())):
            if is_heading:
                *_, before, name = ["", "", *cell[0].replace("*", " ").replace("`", " ").split()]
                if len(name) < 60 and (kind := names.kind_of(name, before)):
                    columns[index] = kind, name
            elif index in columns and len(cell[0].split()) == 1:
                value = Candidate(cell[0], len(cell[0]) - len(cell[0].lstrip()))
                if _in_prose(value, *columns[index]):
                    yield cell.start() + value.start, cell.start() + value.end, columns[index][0]
