"""Finds credentials where a format reserves a place for them: URLs, headers, files and key blocks."""

from collections.abc import Iterator

from validator.secrets import value_checks as checks
from validator.secrets.detector import WORD, DecodedText, Detector, SecretSpan, Slot, compiled


def _is_long_token(value: str) -> bool:
    return checks.is_token(value, 16)


def _is_basic(value: str) -> bool:
    from binascii import Error, a2b_base64

    try:
        decoded = a2b_base64(value + "==").decode("latin-1")
    except Error:
        return False
    user, colon, password = decoded.partition(":")
    return (
        bool(colon) and decoded.isascii() and decoded.isprintable() and checks.is_password(password or user)
    )


def _is_real(value: str) -> bool:
    return not checks.is_filler(value) and checks.is_random(value, 16)


_PASSWORD_IN_URL = "password in a URL"
_WEBHOOKS = (
    r"hooks\.slack\.com/(?:services|workflows|triggers)/(?:[A-Z0-9]{1,20}/){1,3}",
    r"discord(?:app)?\.com/api/(?:v\d\d?/)?webhooks/\d{1,30}/",
    r"office\.com/webhook\w{0,2}/[\w@-]{1,80}/IncomingWebhook/",
    r"hooks\.zapier\.com/hooks/catch/\d{1,12}/",
    r"/(?:web)?hooks?/",
)

_ADDRESSES = [
    Slot(
        _PASSWORD_IN_URL,
        "://",
        r"""://[^\s:/?#"'`]{0,100}:(?!\d{1,5}[/?#,]|//)([^\s"'`]{1,400}?)@"""
        r"""(?![^\s/"'`,]{0,100}@|\w{1,20}/\w{1,20}@[\w-]{1,60}\.)""",
        checks.is_password,
        also="@",
    ),
    Slot("token in a URL", "://", r"://([\w-]{16,400})(?::|:x-oauth-basic)?@", _is_long_token, also="@"),
    Slot(_PASSWORD_IN_URL, "@tcp(|@unix(", r"\w:([^\s:]{1,200})@(?:tcp|unix)\(", checks.is_password),
    Slot(
        _PASSWORD_IN_URL,
        "jdbc:oracle|sqlplus|expdp|impdp",
        r"(?:jdbc:oracle:\w{1,9}:|(?:sqlplus|expdp|impdp) (?:-\w )?)\w{1,60}/([^\s@`]{1,100})",
        checks.is_password,
    ),
    Slot(
        _PASSWORD_IN_URL,
        "@",
        r"(?<![^\s=`\"'(])[a-z_][\w.-]{0,40}:([^\s:/@`\"']{6,100})@(?!sha)[\w-]+[.:/]",
        lambda value: checks.stands_out(value) and not value.islower() and not checks.is_hex(value),
        also=":",
    ),
    Slot(
        "signed URL",
        "sig|code=|key=|appid=|hmac=|jwt=|ticket=",
        r"(?i)(?:[?&;]|\bsharedaccess)(?:[\w-]{0,12}signature|sig|sign|code|key|appid|hmac|jwt|ticket)"
        r"=([\w%+/=~-]{16,})",
        _is_real,
        also="=",
    ),
    Slot(
        "key in a URL",
        "%3d",
        r"(?i)(?:key|token|secret|password|signature)%3D([\w-]{16,})",
        checks.is_token,
    ),
    Slot(
        "key in a URL",
        "infura.io|alchemy.com|quiknode.pro",
        r"(?:infura\.io|alchemy\.com|quiknode\.pro)(?:/ws)?(?:/v\d)?/([\w-]{20,})",
        checks.is_token,
    ),
    Slot(
        "webhook URL",
        "hook",
        rf"(?:{'|'.join(_WEBHOOKS)})([\w-]{{6,}}(?:/[\w-]{{30,}}){{0,2}})(?![\w-]|\.\w)",
        lambda value: checks.is_token(value, 20),
        also="/",
    ),
]

_HEADERS = [
    Slot("bearer token", "bearer", r"(?i:bearer)(?: +|%20)([\w+/=~.-]{11,}[\w=/+-])", checks.is_token),
    Slot("Basic credentials", "basic ", r"(?i:basic) +([A-Za-z0-9+/]{8,}=*)", _is_basic),
    Slot("Basic credentials", "auth", r"""auth["']? ?[:=] ?["']?([A-Za-z0-9+/]{8,}=*)""", _is_basic),
]

_FILES = [
    Slot(
        "password in .netrc",
        "login",
        rf"\blogin\s{{1,20}}\S{{1,80}}\s{{1,20}}password[ \t]+(?P<bare>{WORD}+)",
        checks.is_password,
        "machine ",
    ),
    Slot(
        "password in .pgpass",
        ":543|:643|:*:",
        rf"[\w*]:(?:[56]43\d|\*):[\w*-]{{1,63}}:[\w*.@-]{{1,63}}:(?P<bare>{WORD}+)",
        checks.is_password,
    ),
    Slot(
        "password hash",
        "$2|$1$|$5$|$6$|$y$|$apr1$|$argon2",
        r"\$(?:2[abxy]?|[156y]|apr1|argon2(?:id|[id]))\$[\w$=,+./]{25,}[\w/]",
        lambda value: not checks.is_filler(value),
    ),
    Slot(
        "session cookie",
        "\ttrue\t|\tfalse\t",
        r"\t(?:TRUE|FALSE)\t\d{1,12}\t\S{1,80}\t(\S{16,})",
        checks.is_token,
    ),
    Slot(
        "password",
        "auth",
        rf"""_AUTH(?:=|: )["']?[\w.@-]{{1,40}}[:/](?P<bare>{WORD}+)""",
        checks.is_credential,
        "_auth",
    ),
    Slot(
        "secret value",
        'variable "',
        r'variable "\w{0,40}(?:password|secret|token|api_key)" \{[^{}]{0,300}?'
        r'\bdefault {1,20}= "([^"\n]{1,200})"',
        checks.is_assigned_password,
    ),
    Slot("one-time password seed", "otpauth:", r"otpauth:\S{1,200}?secret=([A-Za-z2-7]{16,})", bool),
]


class Cookies(Detector):
    """Finds each long random value in a Cookie header."""

    triggers = frozenset(["cookie", "-b "])

    def find(self, decoded: DecodedText) -> Iterator[SecretSpan]:
        header = r"""(?:cookie["']? ?[:=]|--cookie|\s-b) ?["'`]?([\w.-]{1,80}=[^\n"'`]*)"""
        for match in compiled(header).finditer(decoded.lower):
            pair = compiled(r"(?<![\w.-])([\w.-]+)=([\w%+/=:~.|-]*[\w=/+-])")
            for cookie in pair.finditer(decoded.text, *match.span(1)):
                is_tracking = cookie[1].startswith(("_ga", "_gid", "_fbp", "ajs_"))
                if not is_tracking and checks.is_token(cookie[2], 16):
                    yield *cookie.span(2), "session cookie"


class SecretManifest(Detector):
    """Finds each value under `data` in a Kubernetes Secret, whatever its name."""

    triggers = frozenset(["kind: secret"])

    def find(self, decoded: DecodedText) -> Iterator[SecretSpan]:
        for manifest in compiled(r"(?s)(?:(?!^---).)++").finditer(decoded.text):
            if not compiled(r"kind: Secret\b").search(manifest[0]):
                continue
            for data in compiled(r"^( *+)data: *\n((?:\1 .*\n?)++)").finditer(decoded.text, *manifest.span()):
                entry = compiled(
                    r"""^ ++(?!user|host|ca\.|\S*\.crt)[\w.-]++: ["']?([A-Za-z0-9+/]{10,}+={0,2})["']?\r?$"""
                )
                for match in entry.finditer(decoded.text, *data.span(2)):
                    if len(match[1]) % 4 == 0 and not match[1].islower() and not checks.is_filler(match[1]):
                        yield *match.span(1), "Kubernetes secret"


class PrivateKey(Detector):
    """Finds a whole key block. Its first line alone, as in a sentence about key formats, is no secret."""

    triggers = frozenset(["private key", "private-lines"])

    def find(self, decoded: DecodedText) -> Iterator[SecretSpan]:
        edge = r"-{4,5} ?%s [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
        gap = r"""(?:[\s>"',+#]|\\[nr]){0,200}+"""
        field = r"(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,100}"
        line = r"[A-Za-z0-9+/=]"
        block = (
            rf"(?:{edge % 'BEGIN'}|Private-Lines: \d+)(?:{gap}{field}){{0,4}}{gap}({line}{{16,}}+)"
            rf"(?:{gap}{line}{{16,}}+)*+(?:(?:{gap}(?:{line}{{1,15}}+|\.\.\.)){{0,3}}{gap}{edge % 'END'})?"
        )
        for match in compiled(block).finditer(decoded.text):
            if not checks.is_filler(match[1][:24]):
                yield *match.span(), "private key"


DETECTORS: list[Detector] = [PrivateKey(), *_ADDRESSES, *_HEADERS, Cookies(), SecretManifest(), *_FILES]
