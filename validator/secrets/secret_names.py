"""What a name such as DB_PASSWORD, apiKey or 密码 says about the value beside it."""

from validator.secrets.detector import word_set
from validator.secrets.value_checks import pieces

PASSWORD = "password"
SECRET = "secret value"
TOKEN = "access token"
API_KEY = "API key"
POSSIBLE = "key or token"
"""The name leaves it open, so the value must be long and random."""

FOREIGN = dict.fromkeys(["密码", "密碼", "口令", "パスワード", "비밀번호", "пароль", "contraseña"], PASSWORD)
FOREIGN |= dict.fromkeys(["密钥", "秘钥", "密鑰", "金鑰", "私钥", "凭证", "凭据", "授权码"], SECRET)
FOREIGN |= {"令牌": TOKEN, "トークン": TOKEN, "토큰": TOKEN, "токен": TOKEN}
STEMS = word_set(
    "pass pw psk secret token key auth cred bearer salt _pat sess sid cookie _pin mnemonic senha seed"
).union(FOREIGN)

_PASSWORD_ENDINGS = ("password", "passwd", "passphrase", "passcode", "passwort", "senha", "pwd", "mnemonic")
_PASSWORD_WORDS = word_set(
    """pass pw psk requirepass masterauth storepass keypass srcstorepass deststorepass sshpass dbpass rootpw
    bindpw userpass passe"""
)
_SUFFIXES = word_set(
    """prod production staging stage dev test live local value val b base hex raw old new plain text str
    string data primary secondary v confirmation"""
)
_SECRET_KEYS = word_set(
    """api secret access private priv account master encryption encrypt crypto signing license licence app
    application client auth subscription shared preshared admin service role write deploy hmac jwt aes
    session consumer functions unseal recovery webhook integration ingest server"""
)
_HARMLESS = word_set(
    """cache public pub publishable idempotency primary foreign sort partition gpg pgp host object s site
    dedup dedupe routing row lookup map hash unique index issue project kms page next continuation
    pagination cancel cancellation sync resume lease lock fencing design eos bos pad unk claim shard message
    storage group bucket correlation topic recv restore"""
)
_DESCRIBING = word_set(
    """id ids name names file files path dir url uri hash digest sha md type arn ref version fingerprint
    checksum commit prefix length endpoint alias etag rev revision fix header"""
)


def kind_of(name: str, word_before: str = "") -> str:
    """The kind of secret that a name announces, or nothing."""
    if not name.isascii():
        return next((kind for word, kind in FOREIGN.items() if word in name.lower()), "")
    words = [word for word in pieces(name) if not word.isdigit()]
    while len(words) > 1 and words[-1] in _SUFFIXES:
        words.pop()
    if not words:
        return ""
    last = words[-1]
    before = words[-2] if len(words) > 1 else word_before.lower()
    if last.endswith(_PASSWORD_ENDINGS) or last in _PASSWORD_WORDS:
        return _password_kind(last, before, name)
    if last.endswith("secret"):
        return SECRET
    if last.endswith("token") or last in ("authorization", "bearer", "pat"):
        return "" if before in _HARMLESS else TOKEN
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
    return not _HARMLESS.isdisjoint(pieces(lead)[-1:])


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
    if qualifier in _SECRET_KEYS:
        return SECRET
    return "" if qualifier in _HARMLESS else POSSIBLE


def _hints_at_secret(words: list[str], name: str) -> bool:
    if name.lower() in ("sessionid", "jsessionid", "phpsessid", "connect.sid") and name != "sessionId":
        return True
    if words[-2:] == ["secret", "id"] and "vault" in words:
        return True
    if words[-1] in ("auth", "cookie", "salt", "tokens", "secrets", "passwords"):
        return True
    if words[-1] in _DESCRIBING or not _HARMLESS.isdisjoint(words):
        return False
    return not {"password", "secret", "token", "apikey"}.isdisjoint(words) or {"api", "key"} <= set(words)
