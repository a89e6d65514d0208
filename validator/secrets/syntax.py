"""Places that a format or a command reserves for a credential."""

from __future__ import annotations

from validator.secrets import values
from validator.secrets.detector import Detector, compiled
from validator.secrets.named import without_punctuation
from validator.secrets.passwords import is_assigned_password, is_password, is_token, stands_out

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from validator.secrets.detector import Hit
    from validator.secrets.plain import Plain

_WORD = r"[!#-&(-_a-~]"
_ARGUMENT = rf"""(?:"([^"\n]{{1,200}})"|'([^'\n]{{1,200}})'|(?P<bare>{_WORD}+))"""
# The rest of one command, which may go on after a backslash.
_OPTIONS = r"\b(?:[^\n|;`]|(?<=\\)\n){0,200}?\s"
_USER = r"[\w.@+$%{}\\-]{1,80}"


class Place(Detector):
    """A pattern whose last group is the value. Every match holds a trigger, and `also`."""

    def __init__(
        self, kind: str, triggers: str, pattern: str, is_secret: Callable[[str], bool], also: str = ""
    ) -> None:
        self.kind = kind
        self.triggers = tuple(triggers.split("|"))
        self.also = also
        self.pattern = pattern
        self.is_secret = is_secret

    def find(self, plain: Plain) -> Iterator[Hit]:
        if self.also not in plain.lower:
            return
        for match in compiled(self.pattern).finditer(plain.text):
            group = match.lastindex or 0
            value = without_punctuation(match[group]) if match.lastgroup == "bare" else match[group]
            if self.is_secret(value):
                yield match.start(group), match.start(group) + len(value), self.kind


def _option(commands: str, option: str, also: str) -> Place:
    pattern = rf"\b(?:{commands})\w{{0,9}}{_OPTIONS}{option}{_ARGUMENT}"
    return Place("password in a command", commands, pattern, _is_argument, also)


def _is_argument(value: str) -> bool:
    return is_assigned_password(value) and not compiled(r"[\d.]+:[\d:]+(?:/\w+)?").fullmatch(value)


def _is_long_token(value: str) -> bool:
    return is_token(value, 16)


def _is_credential(value: str) -> bool:
    return is_token(value) or stands_out(value)


def _is_basic(value: str) -> bool:
    from binascii import Error, a2b_base64

    try:
        decoded = a2b_base64(value + "==").decode("latin-1")
    except Error:
        return False
    user, colon, password = decoded.partition(":")
    return bool(colon) and decoded.isascii() and decoded.isprintable() and is_password(password or user)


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
        r"""://[^\s:/?#"'`]{0,100}:(?!\d{1,5}[/?#,]|//)([^\s"'`]{1,400}?)@(?![^\s/"'`,]{0,100}@)""",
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
        "sig|code=|key=|hmac=|jwt=|ticket=",
        r"(?i)(?:[?&;]|\bsharedaccess)(?:[\w-]{0,12}signature|sig|sign|code|key|hmac|jwt|ticket)=([\w%+/=~-]{16,})",
        _is_real,
        also="=",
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

_COMMANDS = [
    _option("mysql|mariadb", "-p", "-p"),
    _option("sshpass", "-p ?", "-p"),
    _option("mongo", "-p ", "-p"),
    _option("redis-cli|valkey-cli", "-a ", "-a"),
    _option("sqlcmd|bcp|ipmitool|mosquitto_", "-P ?", "-p"),
    _option("ldap", "-w ", "-w"),
    _option("zip", "-P ", "-p"),
    _option("7z|unrar", "-p", "-p"),
    _option("ssh-keygen", "-[NP] ", "-"),
    _option("generic-password", "-w ", "-w"),
    Place("password in a command", "login", rf"\b[a-z]+ login{_OPTIONS}-p ?{_ARGUMENT}", _is_argument, "-p"),
    Place("password in a command", "pass:", rf"-pass\w{{0,4}} pass:{_ARGUMENT}", is_password),
    Place(
        "password in a command",
        "-u|-a |--user|--proxy-user|--auth",
        rf"""\s(?:-[uU] ?|-a |--(?:proxy-)?user[ =]|--auth[ =])["']?{_USER}[:%,](?P<bare>{_WORD}+)""",
        _is_credential,
    ),
    Place("key in a command", "-u ", r"""\s-u ["']?([\w-]{16,}):(?![\w$])""", is_token, "curl"),
    Place(
        "password in a command",
        "htpasswd",
        rf"htpasswd -\w{{0,4}}b\w{{0,4}} (?:\S{{1,99}}[./]\S{{1,99}} )?[\w.-]{{1,40}} {_ARGUMENT}",
        _is_credential,
    ),
    Place(
        "password in a command",
        "rabbitmqctl",
        rf"rabbitmqctl (?:add_user|change_password) {_USER} {_ARGUMENT}",
        _is_argument,
    ),
    Place(
        "password in a command",
        "sudo -s|chpasswd|-stdin|--with-token",
        rf"""(?:echo|printf)(?: -n)? ["']?(?:\w{{1,40}}:)?({_WORD}{{1,200}}?)["']? ?\|[^\n|]{{0,120}}?"""
        r"(?:sudo -S|chpasswd|-stdin|--with-token)",
        _is_argument,
        "|",
    ),
    Place(
        "password in a command",
        "securestring",
        rf"(?i:ConvertTo-SecureString (?:-String )?){_ARGUMENT}",
        _is_credential,
    ),
    Place(
        "key in a command",
        "secret set",
        rf"secret set{_OPTIONS}(?:--body|-b|--value)[ =]{_ARGUMENT}",
        _is_credential,
    ),
    Place(
        "password in SQL",
        "identified ",
        rf"(?i:identified (?:with \w{{1,40}} )?by ){_ARGUMENT}",
        _is_credential,
    ),
    Place(
        "password in SQL",
        "identified ",
        r"(?i:identified (?:with \w{1,40} )?by )'([^'\n]{1,200})'",
        is_password,
    ),
    Place(
        "password in SQL",
        "password '",
        r"(?:PASSWORD|(?:with|encrypted|login) password) '([^'\n]{1,200})'",
        is_password,
    ),
    Place(
        "password in code",
        "auth|login|credential",
        r"""(?:[Aa]uth ?=? ?|\.login|Credentials?|Authentication)\(["'][^"'\n]{1,80}["'], ?["']([^"'\n]{1,200})["']""",
        _is_credential,
        "(",
    ),
]

_FILES = [
    Place(
        "password in .netrc",
        "login",
        rf"\blogin\s{{1,20}}\S{{1,80}}\s{{1,20}}password[ \t]+(?P<bare>{_WORD}+)",
        is_password,
        "machine ",
    ),
    Place(
        "password in .pgpass",
        ":543|:643|:*:",
        rf"[\w*]:(?:[56]43\d|\*):[\w*-]{{1,63}}:[\w*.@-]{{1,63}}:(?P<bare>{_WORD}+)",
        is_password,
    ),
    Place(
        "password hash",
        "$2|$1$|$5$|$6$|$y$|$apr1$|$argon2",
        r"\$(?:2[abxy]?|[156y]|apr1|argon2(?:id|[id]))\$[\w$=,+./]{25,}[\w/]",
        lambda value: not values.is_filler(value),
    ),
    Place("one-time password seed", "otpauth:", r"otpauth:\S{1,200}?secret=([A-Za-z2-7]{16,})", bool),
]

_LOGIN = r"(?i:log ?in|logged in|sign in|credentials?|creds|account|账号|帐号|账户|登录)"
_SENTENCES = [
    Place(
        "password",
        "log|sign in|cred|account|账号|帐号|账户|登录",
        rf"{_LOGIN}[^\n/.]{{0,40}}?(?<![\w/.-])[\w@.-]{{2,40}}`?(?: / |[/:])`?(?P<bare>[!#-&(-.0-9;-_a-~]{{6,}}+)(?![/:])",
        lambda value: stands_out(value) and not value.islower() and not values.is_hex(value),
    ),
    Place(
        "password",
        "password",
        rf"""(?<!{_WORD})({_WORD}{{6,100}}+)["'`]? (?:as|is) (?:the|its|my|our) (?:\w{{1,20}} )?password\b(?! [a-z]{{4}})""",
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
    *_COMMANDS,
    *_FILES,
    *_SENTENCES,
]
