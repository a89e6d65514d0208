"""Finds credentials where a command, a statement or a call reserves a place for them."""

from collections.abc import Callable
from functools import partial

from validator.secrets.detector import ARGUMENT, WORD, Slot, compiled
from validator.secrets.value_checks import is_assigned_password, is_credential, is_password, is_token

# The rest of one command, which may go on after a backslash.
_OPTIONS = r"\b(?:[^\n|;`]|(?<=\\)\n){0,200}?\s"
_USER = r"[\w.@+$%{}\\-]{1,80}"

_password = partial(Slot, "password in a command")
_key = partial(Slot, "key in a command")
_sql_password = partial(Slot, "password in SQL")


def _is_argument(value: str) -> bool:
    return is_assigned_password(value) and not compiled(r"[\d.]+:[\d:]+(?:/\w+)?").fullmatch(value)


def _is_unmistakable(value: str) -> bool:
    """Whether a value is a credential, and not a port, a path or a project's name."""
    is_name = compiled(r"[\d:./]+(?:/\w+)?|[a-z]+(?:[-_][a-z\d]+)*\d?|.*[:=].*").fullmatch(value)
    return not is_name and is_credential(value)


def _option(commands: str, option: str, also: str, is_secret: Callable[[str], bool] = _is_argument) -> Slot:
    return _password(commands, rf"\b(?:{commands})\w{{0,9}}{_OPTIONS}{option}{ARGUMENT}", is_secret, also)


DETECTORS = [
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
    _option("codecov|coveralls|snyk", "-t ", "-t", is_token),
    _option("openssl", "-[kK] ", "-k"),
    _option("snmp", "-[cAX] ", "snmp", is_credential),
    _option("xfreerdp|wfreerdp", "/p:", "/p:"),
    _password(
        "-u |--user", rf"\s(?:-[uU]|--user(?:name)?)[ =]{_USER}{_OPTIONS}-[pPw] {ARGUMENT}", _is_unmistakable
    ),
    _password(
        "net use|wpa_passphrase|alias set|config host add",
        rf"(?:net user {_USER}|net use{_OPTIONS}/user:{_USER}|wpa_passphrase \S{{1,40}}"
        rf"|mc (?:alias set|config host add)(?: \S{{1,200}}){{3}}) {ARGUMENT}",
        is_credential,
    ),
    _password("auth ", rf"\bAUTH (?:[a-z]{{1,40}} )?{ARGUMENT}", _is_unmistakable),
    _key(
        " login | auth |.login=",
        r"[a-z](?: (?:login|auth)(?: --?[a-z-]{1,20})? |\.login=)([\w.-]{20,}+)(?<!\.)",
        is_token,
    ),
    _password("login", rf"\b[a-z]+ login{_OPTIONS}-p ?{ARGUMENT}", _is_argument, "-p"),
    _password("pass:", rf"-pass\w{{0,4}} pass:{ARGUMENT}", is_password),
    _password(
        "-u|-a |--user|--proxy-user|--auth",
        rf"""\s(?:-[uU] ?|-a |--(?:proxy-)?user[ =]|--auth[ =])["']?{_USER}[:%,](?P<bare>{WORD}+)""",
        is_credential,
    ),
    _key("-u ", r"""\s-u ["']?([\w-]{16,}):(?![\w$])""", is_token, "curl"),
    _password(
        "htpasswd",
        rf"htpasswd -\w{{0,4}}b\w{{0,4}} (?:\S{{1,99}}[./]\S{{1,99}} )?[\w.-]{{1,40}} {ARGUMENT}",
        is_credential,
    ),
    _password("rabbitmqctl", rf"rabbitmqctl (?:add_user|change_password) {_USER} {ARGUMENT}", _is_argument),
    _password(
        "sudo -s|chpasswd|-stdin|--with-token",
        rf"""(?:echo|printf)(?: -n)? ["']?(?:\w{{1,40}}:)?({WORD}{{1,200}}?)["']? ?\|[^\n|]{{0,120}}?"""
        r"(?:sudo -S|chpasswd|-stdin|--with-token)",
        _is_argument,
        "|",
    ),
    _password("securestring", rf"(?i:ConvertTo-SecureString (?:-String )?){ARGUMENT}", is_credential),
    _key(
        "secret set",
        rf"secret set{_OPTIONS}(?:--body|-b|--value)[ =]{ARGUMENT}",
        is_credential,
    ),
    _sql_password("identified ", rf"(?i:identified (?:with \w{{1,40}} )?by ){ARGUMENT}", is_credential),
    _sql_password("identified ", r"(?i:identified (?:with \w{1,40} )?by )'([^'\n]{1,200})'", is_password),
    _sql_password(
        "password '", r"(?:PASSWORD|(?:with|encrypted|login) password) '([^'\n]{1,200})'", is_password
    ),
    _sql_password("set password", r"(?i:set password (?:for \S{1,80} )?= ?)'([^'\n]{1,200})'", is_password),
    Slot("password in a URL", "={", r"(?i:;(?:password|pwd))=\{([^{}\n]{1,200})\}", is_credential),
    _key(
        "--value|--secret-string",
        rf"(?i:pass|secret|token|key)\w{{0,20}}{_OPTIONS}--(?:value|secret-string)[ =]{ARGUMENT}",
        is_credential,
    ),
    Slot(
        "password in code",
        "auth|login|credential|getconnection",
        r"""(?:[Aa]uth ?=? ?|\.login|Credentials?|Authentication|getConnection(?=\())"""
        r"""\((?:[^,\n]{1,200}, ?)??["'][^"'\n]{1,80}["'], ?["']([^"'\n]{1,200})["']""",
        is_credential,
        "(",
    ),
]
