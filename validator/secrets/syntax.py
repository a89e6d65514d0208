"""Places that a format reserves for a credential."""

from __future__ import annotations

from validator.secrets import commands, values
from validator.secrets.detector import Detector, compiled
from validator.secrets.passwords import is_assigned_password, is_credential, is_password, is_token, stands_out
from validator.secrets.place import WORD, Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from validator.secrets.detector import Hit
    from validator.secrets.plain import Plain


def _is_long_token(value: str) -> bool:
    return is_token(value, 16)


def _is_basic(value: str) -> bool:
    from binascii import Error, a2b_base64

    try:
        decoded = a2b_base64(value + "==").decode("latin-1")
    except Error:
        return False
    user, colon, password = decoded.partition(":")
    return bool(colon) and decoded.isascii() and decoded.isprintable() and is_password(password or user)


def _is_typed_password(value: str) -> bool:
    is_host = value.islower() and not compiled(r"[a-z]{6}\d\d|[!@#$%^&*]").search(value)
    return stands_out(value) and not is_host and not values.is_hex(value)


def _is_real(value: str) -> bool:
    return not values.is_filler(value) and values.is_random(value, 16)


_PASSWORD_IN_URL = "password in a URL"
_WEBHOOKS = (
    r"hooks\.slack\.com/(?:services|workflows|triggers)/(?:[A-Z0-9]{1,20}/){1,3}",
    r"discord(?:app)?\.com/api/(?:v\d\d?/)?webhooks/\d{1,30}/",
    r"office\.com/webhook\w{0,2}/[\w@-]{1,80}/IncomingWebhook/",
    r"hooks\.zapier\.com/hooks/catch/\d{1,12}/",
    r"/(?:web)?hooks?/",
)

_ADDRESSES = [
    Place(
        _PASSWORD_IN_URL,
        "://",
        r"""://[^\s:/?#"'`]{0,100}:(?!\d{1,5}[/?#,]|//)([^\s"'`]{1,400}?)@"""
        r"""(?![^\s/"'`,]{0,100}@|\w{1,20}/\w{1,20}@[\w-]{1,60}\.)""",
        is_password,
        also="@",
    ),
    Place("token in a URL", "://", r"://([\w-]{16,400})(?::|:x-oauth-basic)?@", _is_long_token, also="@"),
    Place(_PASSWORD_IN_URL, "@tcp(|@unix(", r"\w:([^\s:]{1,200})@(?:tcp|unix)\(", is_password),
    Place(
        _PASSWORD_IN_URL,
        "jdbc:oracle|sqlplus|expdp|impdp",
        r"(?:jdbc:oracle:\w{1,9}:|(?:sqlplus|expdp|impdp) (?:-\w )?)\w{1,60}/([^\s@`]{1,100})",
        is_password,
    ),
    Place(
        _PASSWORD_IN_URL,
        "@",
        r"(?<![^\s=`\"'(])[a-z_][\w.-]{0,40}:([^\s:/@`\"']{6,100})@(?!sha)[\w-]+[.:/]",
        lambda value: stands_out(value) and not value.islower() and not values.is_hex(value),
        also=":",
    ),
    Place(
        "signed URL",
        "sig|code=|key=|appid=|hmac=|jwt=|ticket=",
        r"(?i)(?:[?&;]|\bsharedaccess)(?:[\w-]{0,12}signature|sig|sign|code|key|appid|hmac|jwt|ticket)"
        r"=([\w%+/=~-]{16,})",
        _is_real,
        also="=",
    ),
    Place(
        "key in a URL",
        "%3d",
        r"(?i)(?:key|token|secret|password|signature)%3D([\w-]{16,})",
        is_token,
    ),
    Place(
        "key in a URL",
        "infura.io|alchemy.com|quiknode.pro",
        r"(?:infura\.io|alchemy\.com|quiknode\.pro)(?:/ws)?(?:/v\d)?/([\w-]{20,})",
        is_token,
    ),
    Place(
        "webhook URL",
        "hook",
        rf"(?:{'|'.join(_WEBHOOKS)})([\w-]{{6,}}(?:/[\w-]{{30,}}){{0,2}})(?![\w-]|\.\w)",
        lambda value: is_token(value, 20),
        also="/",
    ),
]

_HEADERS = [
    Place("bearer token", "bearer", r"(?i:bearer)(?: +|%20)([\w+/=~.-]{11,}[\w=/+-])", is_token),
    Place("Basic credentials", "basic ", r"(?i:basic) +([A-Za-z0-9+/]{8,}=*)", _is_basic),
    Place("Basic credentials", "auth", r"""auth["']? ?[:=] ?["']?([A-Za-z0-9+/]{8,}=*)""", _is_basic),
]

_FILES = [
    Place(
        "password in .netrc",
        "login",
        rf"\blogin\s{{1,20}}\S{{1,80}}\s{{1,20}}password[ \t]+(?P<bare>{WORD}+)",
        is_password,
        "machine ",
    ),
    Place(
        "password in .pgpass",
        ":543|:643|:*:",
        rf"[\w*]:(?:[56]43\d|\*):[\w*-]{{1,63}}:[\w*.@-]{{1,63}}:(?P<bare>{WORD}+)",
        is_password,
    ),
    Place(
        "password hash",
        "$2|$1$|$5$|$6$|$y$|$apr1$|$argon2",
        r"\$(?:2[abxy]?|[156y]|apr1|argon2(?:id|[id]))\$[\w$=,+./]{25,}[\w/]",
        lambda value: not values.is_filler(value),
    ),
    Place(
        "session cookie", "\ttrue\t|\tfalse\t", r"\t(?:TRUE|FALSE)\t\d{1,12}\t\S{1,80}\t(\S{16,})", is_token
    ),
    Place(
        "password",
        "auth",
        rf"""_AUTH(?:=|: )["']?[\w.@-]{{1,40}}[:/](?P<bare>{WORD}+)""",
        is_credential,
        "_auth",
    ),
    Place(
        "secret value",
        'variable "',
        r'variable "\w{0,40}(?:password|secret|token|api_key)" \{[^{}]{0,300}?'
        r'\bdefault {1,20}= "([^"\n]{1,200})"',
        is_assigned_password,
    ),
    Place("one-time password seed", "otpauth:", r"otpauth:\S{1,200}?secret=([A-Za-z2-7]{16,})", bool),
]

_LOGIN = r"(?i:log ?in|logged in|sign in|credentials?|creds|account|账号|帐号|账户|登录)"
_SENTENCES = [
    Place(
        "password",
        "log|sign in|cred|account|账号|帐号|账户|登录",
        rf"{_LOGIN}[^\n/.]{{0,40}}?(?<![\w/.-])(?<! on )(?<! at )[\w@.-]{{2,40}}"
        rf"`?(?: / |[/:])`?(?P<bare>[!#-&(-.0-9;-_a-~]{{6,}}+)(?![/:])",
        _is_typed_password,
    ),
    Place(
        "PIN",
        "pin ",
        r"\bPIN (?:code )?(?:for [\w -]{1,40} )?(?:is|was):? [`\"']?(\d{4,8})\b(?! [a-z]{4,9}s\b)",
        bool,
    ),
    Place(
        "password",
        "password",
        rf"""(?<!{WORD})({WORD}{{6,100}}+)["'`]? (?:as|is)"""
        rf""" (?:the|its|my|our) (?:\w{{1,20}} )?password\b(?! [a-z]{{4}})""",
        stands_out,
        " password",
    ),
]


class Cookies(Detector):
    """Each long random value in a Cookie header."""

    triggers = ("cookie", "-b ")

    def find(self, plain: Plain) -> Iterator[Hit]:
        header = r"""(?:cookie["']? ?[:=]|--cookie|\s-b) ?["'`]?([\w.-]{1,80}=[^\n"'`]*)"""
        for match in compiled(header).finditer(plain.lower):
            pair = compiled(r"(?<![\w.-])([\w.-]+)=([\w%+/=:~.|-]*[\w=/+-])")
            for cookie in pair.finditer(plain.text, *match.span(1)):
                is_tracking = cookie[1].startswith(("_ga", "_gid", "_fbp", "ajs_"))
                if not is_tracking and is_token(cookie[2], 16):
                    yield *cookie.span(2), "session cookie"


class SecretManifest(Detector):
    """Each value under `data` in a Kubernetes Secret, whatever its name."""

    triggers = ("kind: secret",)

    def find(self, plain: Plain) -> Iterator[Hit]:
        for manifest in compiled(r"(?s)(?:(?!^---).)++").finditer(plain.text):
            if not compiled(r"kind: Secret\b").search(manifest[0]):
                continue
            for data in compiled(r"^( *+)data: *\n((?:\1 .*\n?)++)").finditer(plain.text, *manifest.span()):
                entry = compiled(
                    r"""^ ++(?!user|host|ca\.|\S*\.crt)[\w.-]++: ["']?([A-Za-z0-9+/]{10,}+={0,2})["']?\r?$"""
                )
                for match in entry.finditer(plain.text, *data.span(2)):
                    if len(match[1]) % 4 == 0 and not match[1].islower() and not values.is_filler(match[1]):
                        yield *match.span(1), "Kubernetes secret"


class PrivateKey(Detector):
    """A whole key block. Its first line alone, as in a sentence about key formats, is no secret."""

    triggers = ("private key", "private-lines")

    def find(self, plain: Plain) -> Iterator[Hit]:
        edge = r"-{4,5} ?%s [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
        gap = r"""(?:[\s>"',+#]|\\[nr]){0,200}+"""
        field = r"(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,100}"
        line = r"[A-Za-z0-9+/=]"
        block = (
            rf"(?:{edge % 'BEGIN'}|Private-Lines: \d+)(?:{gap}{field}){{0,4}}{gap}({line}{{16,}}+)"
            rf"(?:{gap}{line}{{16,}}+)*+(?:(?:{gap}(?:{line}{{1,15}}+|\.\.\.)){{0,3}}{gap}{edge % 'END'})?"
        )
        for match in compiled(block).finditer(plain.text):
            if not values.is_filler(match[1][:24]):
                yield *match.span(), "private key"


DETECTORS: list[Detector] = [
    PrivateKey(),
    *_ADDRESSES,
    *_HEADERS,
    Cookies(),
    SecretManifest(),
    *commands.DETECTORS,
    *_FILES,
    *_SENTENCES,
]
