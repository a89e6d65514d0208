"""Judgements on a value alone: is it a stand-in, code, words, a password or a token?"""

from validator.secrets.detector import compiled, word_set

# For each letter, the letters that commonly follow it in English words and in identifiers.
_FOLLOWERS = (
    "a:bcdfgiklmnprstuvwxyz b:aeijlorsuy c:acehiklorstuy d:abdegilorsuy e:abcdefgilmnpqrstuvwxy "
    "f:aefilorstuy g:aeghilnorsu h:aeimortuy i:abcdefgklmnoprstvxz j:aeosu k:aeinsu l:adefilostuvy "
    "m:abeilmopsuy n:acdefgiklnopstuvy o:abcdefgiklmnoprstuvwxy p:adehiloprstuy q:lu "
    "r:acdefgiklmnoprstuvy s:acehiklmopqstuwy t:acefhilmoprstuwy u:abcdefgilmnprst v:aeio "
    "w:aehinors x:aceipt y:eimnopst z:aeio"
)
_COMMON_PAIRS = {(row[0], follower) for row in _FOLLOWERS.split() for follower in row[2:]}
_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+"

_STAND_IN_MARKS = word_set(
    """xxxxx *** ... … ••• ${ $( {{ #{ %( [secret 0000000000 example redacted placeholder changeme abcdefgh
    1234567890 0123456789"""
)
_STAND_IN_WORDS = word_set(
    """your yours here dummy fake sample replace change insert todo tbd fixme masked hidden removed omitted
    xxx xxxx foo bar baz some notreal mock"""
)
_REFERENCE = (
    r"\$[A-Za-z_][\w:]*$|\$\d$|%\w+%$|%[sdr]$|[<\[{(].*[>\]})]$|[<\[{][A-Za-z_ -]*$|__\w+__$|@\w+@$|`.+`$"
    r"|(?:ENC[\[(]|(?:vault|env|file|arn|ssm|secret|keyring|ref\+\w+):|![A-Za-z]+$)"
)
_CODE = r"[*&!@:(-]{0,2}[A-Za-z_]\w*(?:(?:\.|::|->|\?\.)[A-Za-z_]\w*)*(?:[(\[<].*|[!?]?[)\]}]*)$"
_PLACE = r"[a-z][a-z0-9+]*://|(?:~|\.\.?|\$\w+)?/[\w.-]+(?:/|$)|[A-Za-z]:\\|[\w./-]+\.[a-z]{2,5}(?::\d+)*$"
_PUBLIC_PREFIX = (
    r"(?:req|resp|msg|toolu|srvtoolu|call|chatcmpl|cmpl|run|thread|asst|file|sess|session|ses"
    r"|evt|cus|sub|pi|ch"
    r"|cs|price|prod|acct|user|org|proj|pk|phc|dpl|prj|sha\d+|h1)[-_]"
    r"|AAAA|Qm|12D3Koo|MII|MF|MC|RW|iVBOR|R0lGOD"
)
UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"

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
_OF_PASSWORDS = r"(?:(?:my|the|a|db|new|old|super|top|very|test|user|admin|root|app|dev|decoded)[-_.]?)*"
_OF_PASSWORDS += r"(?:pass(?:word|wd|phrase)?|secret|pwd?|token|key)+\d?"
_ORDINARY_ENDING = ("ed", "ing", "ly", "ion", "ble", "ive", "ent", "ous", "ory", "ity", "less", "ful", "al")


def pieces(value: str) -> list[str]:
    """The words and numbers of an identifier in any case style, in lower case."""
    return [piece.lower() for piece in compiled(_PIECE).findall(value)]


def _is_word(piece: str) -> bool:
    if len(piece) < 3 or piece.isdigit():
        return False
    odd = sum(pair not in _COMMON_PAIRS for pair in zip(piece, piece[1:], strict=False))  # noqa: RUF007
    return odd <= (len(piece) + 1) // 6


def word_share(value: str) -> float:
    """The share of a value's letters and digits that lie in something like a word."""
    parts = pieces(value[:400])
    return sum(len(part) for part in parts if _is_word(part)) / (sum(map(len, parts)) or 1)


def is_hex(value: str) -> bool:
    return not value.strip("0123456789abcdefABCDEF-")


def is_uuid(value: str) -> bool:
    return bool(compiled(UUID).fullmatch(value))


def is_public(value: str) -> bool:
    """Whether its prefix is that of an object's id, a digest, a public key or an image."""
    return bool(compiled(_PUBLIC_PREFIX).match(value))


def has_digit(value: str) -> bool:
    return not set("0123456789").isdisjoint(value)


def is_random(value: str, shortest: int) -> bool:
    """Whether a value holds at least `shortest` characters that no person would have chosen."""
    if len(value) < shortest or len(set(value)) < min(6, shortest - 2):
        return False
    if is_hex(value):
        return not value.replace("-", "").isdigit() or len(value) >= 24
    if len(value) >= 16 and _is_scrambled(value[:400]):
        return True
    chunks = compiled(r"[A-Za-z0-9]+").findall(value[:400])
    # Names such as linux-x86_64-py3.11 hold few words, but nothing long and mixed either.
    odd = [chunk for chunk in chunks if len(chunk) > 3 and not chunk.isdigit() and _is_jumble(chunk)]
    odd_length = sum(map(len, odd))
    return odd_length >= shortest * 0.6 and (odd_length >= 20 or odd_length * 2 >= sum(map(len, chunks)))


def _is_scrambled(value: str) -> bool:
    """Whether its case changes far more often than in any name, whether or not hyphens break it up."""
    turns = len(compiled("[a-z][A-Z]").findall(value))
    is_one_word = value.replace("-", "").replace("_", "").isalnum()
    return (
        is_one_word
        and turns * 10 >= len(value)
        and len(pieces(value)) * 4 >= len(value)
        and word_share(value) < 0.7
    )


def _is_jumble(chunk: str) -> bool:
    parts = pieces(chunk)
    if len(parts) <= 2 and len(chunk) < 12:
        return len(chunk) >= 8 and word_share(chunk) == 0
    if sum(part.isdigit() for part in parts) >= 3 and len(chunk) < 7 * len(parts):
        return True
    share = word_share(chunk)
    return share < 0.5 or (share < 0.75 and len(chunk) >= 12 and len(chunk) < 3 * len(parts))


def is_filler(value: str) -> bool:
    """Whether a value is visibly made up or blanked out."""
    lower = value.lower()
    return any(mark in lower for mark in _STAND_IN_MARKS) or len(set(lower)) < 3


def is_stand_in(value: str) -> bool:
    """Whether a value only stands for a secret: a placeholder, variable, command or vault's address."""
    if is_filler(value):
        return True
    if compiled(_REFERENCE).match(value):
        # A generated password can begin with a dollar sign.
        return not (value[0] == "$" and value.upper() != value != value.lower() and is_random(value, 8))
    return not _STAND_IN_WORDS.isdisjoint(pieces(value)) and not is_random(value, 12)


def is_place(value: str) -> bool:
    """Whether a value is a URL, path, file name or host."""
    if not compiled(_PLACE).match(value):
        return False
    return "://" in value or word_share(value) > 0.4 or not is_random(value, 12)


def is_code(value: str) -> bool:
    """Whether a value is a call, an index or an attribute, or a name made of several words."""
    if not compiled(_CODE).match(value):
        return False
    head = compiled(r"\W*([\w.:?>-]*)").match(value)
    name = head[1] if head else ""
    if value.endswith((")", "]", "(", "[")) or "." in name or "::" in name:
        return not is_random(name, 10) and (not has_digit(name) or word_share(name) > 0.5 or "." in name)
    if "(" in value or "[" in value or "<" in value:
        return not has_digit(name) and word_share(name) > 0.5
    return len(pieces(name)) > 1 and not has_digit(name) and word_share(name) > 0.6 and value[-1] != "!"


def is_password(value: str) -> bool:
    """Whether a value is more than a stand-in. That is enough where only a password can stand."""
    lower = value.lower()
    return not (
        len(value) < 4
        or lower == "correct"  # In a phrase it is a word like any other.
        or compiled("<[a-z_-]{3,}>").search(value)
        or lower in _NOT_PASSWORDS
        or not any(character.isalnum() for character in value)
        or compiled(_OF_PASSWORDS).fullmatch(lower)
        or is_stand_in(value)
        or _names_a_password(value)
    )


def _names_a_password(value: str) -> bool:
    """Whether a value is only a name, such as DB_PASSWORD, userPassword or billing-db-secret."""
    if not compiled(r"[A-Za-z][\w./:-]*").fullmatch(value) or value[-1].isdigit():
        return False
    parts = pieces(value)
    named = {"password", "passwd", "pass", "pwd", "pw", "secret", "secrets", "token", "key", "credentials"}
    return not named.isdisjoint(parts) and not is_random(value, 12) and not has_digit(value)


def is_assigned_password(value: str) -> bool:
    """Whether an assignment's or an option's value is a password, and not a path or a variable."""
    if " " in value:
        return _is_passphrase(value)
    if value[:1] == "-" and not is_random(value, 10):
        return False
    if value.isupper() and value.replace("_", "").isalpha():
        return False
    return is_password(value) and not is_place(value) and not compiled(_TERMS).fullmatch(value.lower())


def _is_passphrase(value: str) -> bool:
    words = value.lower().split()
    grammar = {"a", "an", "is", "to", "of", "be", "or", "in", "must", "enter", "password", "passphrase"}
    if len(words) > 24 or not grammar.isdisjoint(words) or not _NOT_PASSWORDS.isdisjoint(words):
        return False
    if is_stand_in(value) or not compiled(r"[\w!@#%&*^ -]+").fullmatch(value):
        return False
    return (len(words) >= 4 and value.islower()) or any(map(stands_out, value.split()))


def is_chosen_word(value: str) -> bool:
    """Whether letters alone, as at the end of a `password:` line, are a password and not prose."""
    return len(value) >= 6 and not value.lower().endswith(_ORDINARY_ENDING) and is_assigned_password(value)


def is_joined_phrase(value: str) -> bool:
    """Whether a value is four or more words with hyphens, as a password manager makes them."""
    return bool(compiled(r"[a-z]{4,}(?:-[a-z]{4,}){3,}").fullmatch(value)) and _is_passphrase(
        value.replace("-", " ")
    )


def stands_out(value: str) -> bool:
    """Whether a word in running prose is one that no sentence about passwords would use."""
    if len(value) < 6 or " " in value or not is_assigned_password(value) or is_code(value):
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
    if value.count("_") and value.replace("_", "").isalnum() and word_share(value) > 0.75:
        return value[-2:].isdigit()
    return has_digit(rest) or bool(compiled(r"\w[!@#$%^&*]+\w").search(rest)) or is_random(value, 10)


def is_token(value: str, shortest: int = 12) -> bool:
    """Whether a value is a machine-made credential."""
    return (
        len(value) >= shortest
        and " " not in value
        and is_random(value, shortest)
        and not is_stand_in(value)
        and not is_place(value)
        and not is_code(value)
    )


def is_credential(value: str) -> bool:
    return is_token(value) or stands_out(value)
