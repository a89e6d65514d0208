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

    def __init__(self, text: str, position: int) -> None:
        quoted = text.startswith(('"', "'", "`", "**", 'b"', "b'", 'r"', "r'"), position)
        match = NAMES.quoted.match(text, position) if quoted else None
        self.quoted = bool(match)
        match = match or NAMES.bare.match(text, position)
        self.start = match.start(match.lastindex or 0) if match else position
        found = match[match.lastindex or 0] if match else ""
        self.text = found if self.quoted else without_punctuation(found)
        self.end = self.start + len(self.text)
        self.in_backticks = self.quoted and text[self.end] == "`"

    def is_command(self) -> bool:
        """Whether backticks in a shell's syntax hold a command, and not a credential in Markdown."""
        return self.in_backticks and (" " in self.text or not checks.is_credential(self.text))

    def is_short_id(self) -> bool:
        word = self.text
        return len(word) <= 12 and checks.is_hex(word) and (len(word) == 10 or not word.isdigit())

    def is_literal_password(self) -> bool:
        word = self.text
        is_call = not self.quoted and not word.isalpha() and "_" not in word[:1] and checks.is_code(word)
        return not is_call and checks.is_assigned_password(word)


Reading = tuple[Candidate, bool]  # A value, and whether it is a secret.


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
            if not NAMES.promising.search(text[position : position + 120]):
                continue
            lead = text[max(0, start - 60) : start]
            before = lead.rstrip(_NAME_CHARACTERS)
            name = lead[len(before) :] + text[start:position]
            kind = names.kind_of(name, _last_word(before))
            if not kind or "arn:" in before.rpartition(" ")[2]:
                continue
            for value, is_secret in SecretName(text, name, kind, before).readings(position):
                if is_secret:
                    yield value.start, value.end, kind
                # Reading a long value again for each name inside it would be quadratic.
                if is_secret or (len(value.text) > _LONG_VALUE and not value.quoted):
                    position = value.end
                    break


def _last_word(before: str) -> str:
    words = before.removesuffix(" ")
    return words[len(words.rstrip(_NAME_CHARACTERS)) :]


class SecretName:
    """A name in a text that announces a kind of secret. `before` is what stands right before it."""

    def __init__(self, text: str, name: str, kind: str, before: str = "") -> None:
        self.text = text
        self.name = name
        self.kind = kind
        self.before = before

    def readings(self, position: int) -> Iterator[Reading]:
        """Each way to read a value after the name, which ends at `position`."""
        text, name, is_certain = self.text, self.name, self.kind != names.POSSIBLE
        if link := NAMES.assigns.match(text, position):
            yield from self._assigned(link.end(), link[0])
            return
        if is_certain and self.before.endswith("# ") and (link := NAMES.under_heading.match(text, position)):
            yield self._alone_on_its_line(link.end())
        if not is_certain and name.islower() and name.isalpha() and name != "key":
            return
        if text[position : position + 1] != " " and (link := NAMES.pairs.match(text, position)):
            value, opens_tag = Candidate(text, link.end()), self.before.endswith("<")
            is_listed = link[0].rstrip().endswith((",", "(")) or (link[0][0] == ">" and not opens_tag)
            yield value, self.in_prose(value.text) if is_listed else self._is_set(value, literal=True)
        if link := compiled(r"[ \t]{1,40}").match(text, position):
            value = Candidate(text, link.end())
            if name.startswith("--") and value.is_command():
                return
            is_option = name.startswith("--") or name in NAMES.words["password_options"]
            if is_option and (value.quoted or NAMES.ends_argument.match(text, value.end)):
                yield value, self._is_set(value, literal=True)
            if self.kind == names.PASSWORD and value.quoted and not value.in_backticks:
                # As in Gradle, or `with passphrase "..."`.
                is_setting = name.lower() not in ("password", "pass") and not name.islower()
                yield value, (is_setting or " " in value.text) and checks.is_assigned_password(value.text)
            yield value, self._is_spoken(value) and not value.is_short_id()
        yield from self._said(position)

    def _said(self, position: int) -> Iterator[Reading]:
        text, is_password = self.text, self.kind == names.PASSWORD
        links = [NAMES.said_before_value.match(text, position), NAMES.said_with_verb.match(text, position)]
        if not (self.name + text[position : position + 4]).isascii():
            links.append(NAMES.chinese.match(text, position))
        for link in filter(None, links):
            value = Candidate(text, link.end())
            is_quoted_word = is_password and value.quoted and link[0].endswith((" is ", "是", "为"))
            if is_quoted_word and not checks.is_code(value.text):
                yield value, " " in value.text and checks.is_assigned_password(value.text)
                yield value, checks.is_chosen_word(value.text)
            if is_password and link[0].endswith(" is "):
                yield value, checks.is_joined_phrase(value.text)
            yield value, self._is_spoken(value) and not (link[0] == " " and value.is_short_id())

    def _assigned(self, position: int, link: str) -> Iterator[Reading]:
        text, name, before = self.text, self.name, self.before
        if text[position : position + 1] in "|>\r\n" and (below := NAMES.next_line.match(text, position)):
            yield self._alone_on_its_line(below.end())
            return
        if self.kind != names.POSSIBLE and (scheme := NAMES.scheme.match(text, position)):
            value = Candidate(text, scheme.end())
            yield value, checks.is_token(value.text, 8) or checks.stands_out(value.text)
            return
        value = Candidate(text, position)
        if (value.quoted and value.text[0] in " ),") or (link == "=" and value.is_command()):
            return
        if NAMES.pattern_syntax.match(text, position) and NAMES.searches.search(before):
            return  # A command that reads the secret: grep -oP 'PASSWORD=\K.*'
        if before.endswith("/") and link == ":" and self.kind == names.PASSWORD:
            return  # /etc/passwd:12
        is_variable = link == "=" and (name.isupper() or name[0] == "-" or before.endswith((";", "&", "?")))
        yield value, self._is_set(value, literal=(value.quoted and not value.in_backticks) or is_variable)
        if self.kind == names.PASSWORD and not value.quoted and not before.rpartition("\n")[2].strip(" \t-*"):
            is_last = NAMES.ends_setting.match(text, value.end)
            yield value, bool(is_last) and _is_plain_word(value.text) and checks.is_chosen_word(value.text)

    def _alone_on_its_line(self, position: int) -> Reading:
        value = Candidate(self.text, position)
        return value, bool(NAMES.ends_line.match(self.text, value.end)) and self.in_prose(value.text)

    def _is_spoken(self, value: Candidate) -> bool:
        return self.in_prose(value.text) and not _is_cited_id(self.text, value.start, value.end)

    def _is_set(self, value: Candidate, *, literal: bool) -> bool:
        """Whether an assigned value is a secret. `literal` says that its syntax rules out code and prose."""
        word = value.text
        if self.kind == names.PASSWORD and literal:
            return value.is_literal_password()
        if self.kind == names.SECRET and literal and NAMES.signing_secret.search(self.name):
            return checks.is_token(word) or (len(word) >= 8 and value.is_literal_password())
        if self.kind == names.POSSIBLE:
            return self.in_prose(word)
        return checks.is_token(word) or (self._is_chosen(word) and checks.stands_out(word))

    def _is_chosen(self, word: str) -> bool:
        """Whether a person could have made this value up. A lexer's token or a secret's name is not one."""
        if self.kind == names.PASSWORD:
            return True
        if word.isdigit() or len(word) < 8 or self.name.lower() == "token":
            return False
        return self.name.isupper() or not word.islower() or set("-_/").isdisjoint(word)

    def in_prose(self, word: str) -> bool:
        """Whether a word is this name's secret, where no syntax says that it is a value."""
        if self.kind == names.PASSWORD:
            return checks.stands_out(word)
        if len(word) < 16:
            is_plain = word.islower() or word.isdigit()
            return self.kind == names.SECRET and not is_plain and checks.stands_out(word)
        # A bare "key" is often a claim's or a map's, and then an id or a digest is no secret.
        if self.name.lower() in ("key", "keys") and self.kind == names.POSSIBLE:
            chunks = compiled("[A-Za-z0-9]+").findall(word)
            if all(checks.is_hex(chunk) or len(chunk) < 12 for chunk in chunks) or word.islower():
                return False
        return checks.is_token(word, 16) and not word.lower().startswith(("sha256", "sha512", "pk_", "aaaa"))


def _is_plain_word(word: str) -> bool:
    return word.replace("-", "").isalpha() and word.islower() and word.count("-") != 1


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
    columns: dict[int, SecretName] = {}
    last_end = -2
    for row in compiled(row_pattern).finditer(text):
        is_heading, last_end = row.start() > last_end + 1, row.end()
        if is_heading:
            columns = {}
        for index, cell in enumerate(compiled(f"[^{separator}]+").finditer(text, *row.span())):
            if is_heading:
                *_, before, name = ["", "", *cell[0].replace("*", " ").replace("`", " ").split()]
                if len(name) < 60 and (kind := names.kind_of(name, before)):
                    columns[index] = SecretName(text, name, kind)
            elif index in columns and len(cell[0].split()) == 1:
                value = Candidate(cell[0], len(cell[0]) - len(cell[0].lstrip()))
                if columns[index].in_prose(value.text):
                    yield cell.start() + value.start, cell.start() + value.end, columns[index].kind


class NearbyValue(Detector):
    """Finds a word with a digit in a sentence that speaks of a password, a token or logging in."""

    triggers = NAMES.words["sentence_triggers"]

    def find(self, decoded: DecodedText) -> Iterator[SecretSpan]:
        if not compiled("[0-9]").search(text := decoded.text):
            return
        for match in NAMES.candidate.finditer(text):
            word = without_punctuation(match[0].lstrip("*"))
            start = match.end() - len(match[0].lstrip("*"))
            end = start + len(word)
            kind = _kind_by_sentence(decoded.lower, start, end)
            # An id in brackets or in a list is far more often an id.
            opening = text[max(0, start - 3) : start].rstrip(" `")[-1:]
            is_aside = opening in "(," and VALUES.uuid.fullmatch(word)
            if kind and not is_aside and _fits(word, kind) and not _is_cited_id(text, start, end):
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
        between = between.replace("_", " ")
        if before and not (names.is_harmless(before[-1]) or NAMES.names_a_thing.search(between)):
            return names.POSSIBLE if label is NAMES.of_token else names.PASSWORD
    return ""


def _fits(word: str, kind: str) -> bool:
    """Whether a word is hard to read as anything but that kind of secret. No syntax vouches for it."""
    if checks.is_token(word, 20):
        is_id = kind == names.PASSWORD and VALUES.uuid.fullmatch(word)
        return not is_id and not VALUES.public_prefix.match(word)
    if kind != names.PASSWORD:
        return bool(NAMES.licence_key.fullmatch(word)) and not checks.is_filler(word)
    if checks.is_hex(word) or "/" in word or "." in word or not checks.stands_out(word):
        return False
    has_numbers = "-" not in word and compiled(r"\d\d|\d[A-Za-z]+\d").search(word)
    return bool(has_numbers or compiled("[!@#$%^&*]").search(word)) or checks.is_random(word, 10)
