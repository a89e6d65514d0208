"""Judgements on a value that its surroundings call a password or a token."""

from __future__ import annotations

from validator.secrets import values
from validator.secrets.detector import compiled, word_set

# Words that people write where a password would go, and the defaults that every manual prints.
_NOT_PASSWORDS = word_set(
    """true false none null nil undefined empty blank unset unknown string bytes number integer boolean text
    object optional required mandatory default always never prompt manual auto random same other inherit
    stdin input value user username name email login admin root guest test demo postgres mysql redis
    rabbitmq minioadmin elastic changeit wrong incorrect invalid valid weak strong short long
    plaintext plain cleartext secure insecure sensitive private public vault keychain keyring bitwarden
    lastpass ask see via from with and the for not yes off only again below above unchanged present absent
    reset field hash form flow grant policy auth basic bearer digest token secret bcrypt scrypt varchar
    anonymous okay broken written kept sent given shown pass passwd pwd"""
)
_TERMS = (
    r"(?:sha|md|aes|rsa|utf|base|argon|pbkdf|oauth|ipv|tls|ssl|wpa|x|py|python|ntlm|ntlmv|fido|rfc|iso|cve|pep"
    r"|ed|pkcs|crc|hs|rs|es|u?int|latin|http|k|s|ec|v|win|log|auth|krb|rot|blake|i|p)[-_#]?\d+(?:id|[a-z])?\b"
    r"|1password|2fa|\b\d+[-+]?(?:bits?|bytes?|char\w*|digits?|days?|hours?|min\w*|[smhdkx]|[kmg]i?b|ms|th)\b"
)
_OF_PASSWORDS = r"(?:(?:my|the|a|db|new|old|super|top|very|test|user|admin|root|app|dev|plain)[-_.]?)*"
_OF_PASSWORDS += r"(?:pass(?:word|wd|phrase)?|secret|pwd?|token|key)+\d?"
_ORDINARY_ENDING = ("ed", "ing", "ly", "ion", "ble", "ive", "ent", "ous", "ory", "ity", "less", "ful", "al")


def is_password(value: str) -> bool:
    """For a place that only a password can fill, such as a URL's: anything but a stand-in."""
    lower = value.lower()
    return not (
        len(value) < 4
        or lower == "correct"  # In a phrase it is a word like any other.
        or compiled("<[a-z_-]{3,}>").search(value)
        or lower in _NOT_PASSWORDS
        or not any(character.isalnum() for character in value)
        or compiled(_OF_PASSWORDS).fullmatch(lower)
        or values.is_stand_in(value)
        or _names_a_password(value)
    )


def _names_a_password(value: str) -> bool:
    """DB_PASSWORD, userPassword or billing-db-secret: a name for the thing, not the thing."""
    if not compiled(r"[A-Za-z][\w./:-]*").fullmatch(value) or value[-1].isdigit():
        return False
    parts = values.pieces(value)
    named = {"password", "passwd", "pass", "pwd", "pw", "secret", "secrets", "token", "key", "credentials"}
    return not named.isdisjoint(parts) and not values.is_random(value, 12) and not values.has_digit(value)


def is_assigned_password(value: str) -> bool:
    """For the right side of an assignment or an option, where a path or a variable could also stand."""
    if " " in value:
        return _is_passphrase(value)
    if value[:1] == "-" and not values.is_random(value, 10):
        return False
    if value.isupper() and value.replace("_", "").isalpha():
        return False
    return is_password(value) and not values.is_place(value) and not compiled(_TERMS).fullmatch(value.lower())


def _is_passphrase(value: str) -> bool:
    words = value.lower().split()
    grammar = {"a", "an", "is", "to", "of", "be", "or", "in", "must", "enter", "password", "passphrase"}
    if len(words) > 24 or not grammar.isdisjoint(words) or not _NOT_PASSWORDS.isdisjoint(words):
        return False
    if values.is_stand_in(value) or not compiled(r"[\w!@#%&*^ -]+").fullmatch(value):
        return False
    return (len(words) >= 4 and value.islower()) or any(map(stands_out, value.split()))


def is_chosen_word(value: str) -> bool:
    """For letters alone at the end of a `password:` line, where prose is as likely."""
    return len(value) >= 6 and not value.lower().endswith(_ORDINARY_ENDING) and is_assigned_password(value)


def is_joined_phrase(value: str) -> bool:
    """Four or more words with hyphens, as a password manager makes them."""
    return bool(compiled(r"[a-z]{4,}(?:-[a-z]{4,}){3,}").fullmatch(value)) and _is_passphrase(
        value.replace("-", " ")
    )


def stands_out(value: str) -> bool:
    """For running prose: whether a word is one that no sentence about passwords would use."""
    if len(value) < 6 or " " in value or not is_assigned_password(value) or values.is_code(value):
        return False
    if (value[0] == "-" and "=" in value) or compiled(r"[A-Z]{2,10}-\d{1,6}").fullmatch(value):
        return False  # An option or a ticket.
    if value.isdigit():
        return not value.endswith("000")
    rest = compiled(rf"\b(?:{_TERMS})").sub("", value.lower().replace("_", "-"))
    if not compiled("[a-z]").search(rest) or compiled(r"v?\d+[.:/-]\d+[.:/-]|\S+@\S+\.[a-z]+$").match(rest):
        return False
    if compiled(r"[a-z]+(?:[-/.][a-z]+)*[-/.#]\d{1,3}|[a-z]+=\S*").fullmatch(rest) and len(value) < 16:
        return False
    if value.count("_") and value.replace("_", "").isalnum() and values.word_share(value) > 0.75:
        return value[-2:].isdigit()
    return (
        values.has_digit(rest)
        or bool(compiled(r"\w[!@#$%^&*]+\w").search(rest))
        or values.is_random(value, 10)
    )


def is_token(value: str, shortest: int = 12) -> bool:
    """A machine-made credential."""
    return (
        len(value) >= shortest
        and " " not in value
        and values.is_random(value, shortest)
        and not values.is_stand_in(value)
        and not values.is_place(value)
        and not values.is_code(value)
    )


def is_credential(value: str) -> bool:
    return is_token(value) or stands_out(value)
