"""Finds values that their name gives away: in settings, code, options, tables and sentences."""

from collections.abc import Iterator

from validator.secrets import secret_names as names
from validator.secrets import value_checks as checks
from validator.secrets.detector import DecodedText, Detector, SecretSpan, without_punctuation
from validator.secrets.secret_names import NAMES
from validator.secrets.value_checks import VALUES, compiled

_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."
_NAME_END = "(?:" + "|".join(sorted(names.STEMS)) + r")[\w-]{0,40}"
_LONG_VALUE = 128
_REACH = 90


class Candidate:
    """The word or quoted string at one place in a text."""

    __slots__ = ("end", "quoted", "start", "text")

    def __init__(self, text: str, position: int) -> None:
        quoted = text.startswith(('"', "'", "`", "**", 'b"', "b'", 'r"', "r'"), position)
        match = NAMES.quoted.match(text, position) if quoted else None
        self.quoted = bool(match)
        match = match or NAMES.bare.match(text, position)
        self.start = match.start(match.lastindex or 0) if match else position
        found = match[match.lastindex or 0] if match else ""
        self.text = found if self.quoted else without_punctuation(found)
        self.end = self.start + len(self.text)


def _is_cited_id(text: str, start: int, end: int) -> bool:
    """Whether a value is hexadecimal, and its sentence speaks of a commit, a claim or a digest."""
    if not VALUES.hex_id.fullmatch(text, start, end):
        return False
    sentence = compiled(r"\n|[.!?] ").split(text[max(0, start - 100) : start])[-1]
    return bool(NAMES.cites.search(sentence))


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
    if link := NAMES.assigns.match(text, position):
        yield from _assigned(text, link.end(), kind, name, before, link[0])
        return
    if (
        kind != names.POSSIBLE
        and before.endswith("# ")
        and (link := NAMES.under_heading.match(text, position))
    ):
        yield from _alone_on_its_line(text, link.end(), kind, name)
    if kind == names.POSSIBLE and name.islower() and name.isalpha() and name != "key":
        return
    if text[position : position + 1] != " " and (link := NAMES.pairs.match(text, position)):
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
    return _in_prose(value, kind, name) and not _is_cited_id(text, value.start, value.end)


def _said(text: str, position: int, kind: str, name: str) -> Iterator[tuple[Candidate, bool]]:
    links = [NAMES.said_before_value.match(text, position), NAMES.said_with_verb.match(text, position)]
    if not (name + text[position : position + 4]).isascii():
        links.append(NAMES.chinese.match(text, position))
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
    if text[position : position + 1] in "|>\r\n" and (below := NAMES.next_line.match(text, position)):
        yield from _alone_on_its_line(text, below.end(), kind, name)
        return
    if kind != names.POSSIBLE and (scheme := NAMES.scheme.match(text, position)):
        value = Candidate(text, scheme.end())
        yield value, checks.is_token(value.text, 8) or checks.stands_out(value.text)
        return
    value = Candidate(text, position)
    if value.quoted and value.text[0] in " ),":
        return
    if NAMES.pattern_syntax.match(text, position) and NAMES.searches.search(before):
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
    if kind == names.SECRET and literal and NAMES.signing_secret.search(name):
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


class NearbyValue(Detector):
    """Finds a word with a digit in a sentence that speaks of a password, a token or logging in."""

    triggers = NAMES.words["sentence_triggers"]

    def find(self, decoded: DecodedText) -> Iterator[SecretSpan]:
        if not compiled("[0-9]").search(decoded.text):
            return
        for match in NAMES.candidate.finditer(decoded.text):
            word = without_punctuation(match[0].lstrip("*"))
            start = match.end() - len(match[0].lstrip("*"))
            end = start + len(word)
            kind = _kind_by_sentence(decoded.lower, start, end)
            # An id in brackets or in a list is far more often an id.
            is_aside = (
                VALUES.uuid.fullmatch(word)
                and decoded.text[max(0, start - 3) : start].rstrip(" `")[-1:] in "(,"
            )
            if kind and not is_aside and _fits(word, kind) and not _is_cited_id(decoded.text, start, end):
                yield start, end, kind


def _kind_by_sentence(lower: str, start: int, end: int) -> str:
    # A name of its own, such as client_id, says more than the rest of the line does.
    if NAMES.has_own_name.search(lower[max(0, start - 40) : start]):
        return ""
    if after := NAMES.is_named_after.match(lower, end):
        return names.PASSWORD if NAMES.of_password.search(after[0]) else names.POSSIBLE
    if not NAMES.introduces.search(lower[max(0, start - 12) : start]):
        return ""
    sentence = compiled(r"[\n。]|[.!?] ").split(lower[max(0, start - _REACH) : start])[-1]
    for label in (NAMES.of_password, NAMES.of_token, NAMES.of_access):
        if label is NAMES.of_access and not compiled(r"(?:with|using|用) ?\W{0,2}\Z").search(sentence):
            continue
        *before, between = label.split(sentence)
        if before and not (
            names.is_harmless(before[-1]) or NAMES.names_a_thing.search(between.replace("_", " "))
        ):
            return names.POSSIBLE if label is NAMES.of_token else names.PASSWORD
    return ""


def _fits(word: str, kind: str) -> bool:
    """Whether a word is hard to read as anything but that kind of secret. No syntax vouches for it."""
    if checks.is_token(word, 20):
        return not (
            VALUES.uuid.fullmatch(word) and kind == names.PASSWORD
        ) and not VALUES.public_prefix.match(word)
    if kind != names.PASSWORD:
        return bool(NAMES.licence_key.fullmatch(word)) and not checks.is_filler(word)
    if checks.is_hex(word) or "/" in word or "." in word or not checks.stands_out(word):
        return False
    has_symbol = compiled(r"[!@#$%^&*]").search(word)
    return bool(
        has_symbol or ("-" not in word and compiled(r"\d\d|\d[A-Za-z]+\d").search(word))
    ) or checks.is_random(word, 10)
