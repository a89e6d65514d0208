"""What a name such as DB_PASSWORD, apiKey or 密码 says about the value beside it."""

from validator.pattern_file import PatternFile
from validator.secrets.value_checks import FLAGS, pieces

NAMES = PatternFile(__file__, "names.toml", FLAGS)

PASSWORD = "password"
SECRET = "secret value"
TOKEN = "access token"
API_KEY = "API key"
POSSIBLE = "key or token"
"""The name leaves it open, so the value must be long and random."""

_FOREIGN = {"foreign_passwords": PASSWORD, "foreign_secrets": SECRET, "foreign_tokens": TOKEN}
STEMS = NAMES.words["stems"].union(*(NAMES.words[name] for name in _FOREIGN))


def kind_of(name: str, word_before: str = "") -> str:
    """The kind of secret that a name announces, or nothing."""
    if not name.isascii():
        return next(
            (kind for key, kind in _FOREIGN.items() for word in NAMES.words[key] if word in name.lower()), ""
        )
    words = [word for word in pieces(name) if not word.isdigit()]
    while len(words) > 1 and words[-1] in NAMES.words["suffixes"]:
        words.pop()
    if not words:
        return ""
    last = words[-1]
    before = words[-2] if len(words) > 1 else word_before.lower()
    if last.endswith(tuple(NAMES.words["password_endings"])) or last in NAMES.words["password_words"]:
        return _password_kind(last, before, name)
    if last.endswith("secret"):
        return SECRET
    if last.endswith("token") or last in ("authorization", "bearer", "pat"):
        return "" if before in NAMES.words["harmless"] else TOKEN
    if last == "signingkey":  # git's name for a public key's id
        return ""
    if last.endswith(("key", "keys")):
        return _key_kind(last.rpartition("key")[0] or before)
    if last in ("credential", "credentials", "creds"):
        return SECRET
    if last == "seed":
        return SECRET if before in ("totp", "otp", "mfa", "wallet") else ""
    if last == "pin":
        return PASSWORD if before in ("admin", "user", "card", "sim", "hsm", "so") else ""
    return POSSIBLE if _hints_at_secret(words, name) else ""


def is_harmless(lead: str) -> bool:
    """Whether the words before `key` or `token` make it no credential, as in `next_page_`."""
    return not NAMES.words["harmless"].isdisjoint(pieces(lead)[-1:])


def _password_kind(last: str, before: str, name: str) -> str:
    if last == "nopasswd" or before in ("no", "ask", "has", "use", "show", "forgot", "require", "allow"):
        return ""
    if last == "pass" and before in ("tests", "test", "all", "checks", "---"):
        return ""
    if last == "pass" and before in ("db", "admin", "root", "user", "smtp", "wifi"):
        return PASSWORD
    if last == "pass" and (name.lower() == "pass" or before in ("first", "second", "render", "by", "last")):
        return SECRET
    return PASSWORD


def _key_kind(qualifier: str) -> str:
    if qualifier == "api":
        return API_KEY
    if qualifier in NAMES.words["secret_keys"]:
        return SECRET
    return "" if qualifier in NAMES.words["harmless"] else POSSIBLE


def _hints_at_secret(words: list[str], name: str) -> bool:
    if name.lower() in ("sessionid", "jsessionid", "phpsessid", "connect.sid") and name != "sessionId":
        return True
    if words[-2:] == ["secret", "id"] and "vault" in words:
        return True
    if words[-1] in ("auth", "cookie", "salt", "tokens", "secrets", "passwords"):
        return True
    if words[-1] in NAMES.words["describing"] or not NAMES.words["harmless"].isdisjoint(words):
        return False
    return not {"password", "secret", "token", "apikey"}.isdisjoint(words) or {"api", "key"} <= set(words)
