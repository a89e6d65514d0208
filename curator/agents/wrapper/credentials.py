"""Which environment variables a wrapped command does not get."""

import re
from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase

from validator.secrets import scan

# Whole words of a name, so that GIT_AUTHOR_NAME, MAX_TOKENS and KEYMAP stay.
_NAME = re.compile(
    r"(?:TOKEN|SECRETS?|PASS(?:WORD|WD|PHRASE)|(?:API|ACCESS|PRIVATE|SECRET)KEY|CREDENTIALS?|COOKIES?)(?:_|\d*$)"
    r"|(?:^|_)(?:KEYS?|PASS|PAT|O?AUTH|AUTHORIZATION|BEARER|JWT|CREDS|DSN|WEBHOOK)(?:_|\d*$)"
    r"|_PWD$|^(?:BW|OP)_SESSION"
)
_GIT_SETTING = re.compile(r"GIT_CONFIG_(?:COUNT|KEY_\d+|VALUE_\d+)")
_ESSENTIAL = {"PATH", "HOME", "PWD", "OLDPWD", "TMPDIR", "LANG", "TERM", "SHELL", "USER", "CURATE_STORE"}


def credentials_in(environment: Mapping[str, str]) -> set[str]:
    """By name, or because the value looks like a secret, as in a URL with a password."""
    return {
        name
        for name, value in environment.items()
        if name not in _ESSENTIAL and (_is_named_so(name) or scan(f"{name}={value}"))
    }


def dropped_names(environment: Mapping[str, str], credentials: set[str], kept: Collection[str]) -> set[str]:
    dropped = {name for name in credentials if not any(fnmatchcase(name, pattern) for pattern in kept)}
    if any(map(_GIT_SETTING.fullmatch, dropped)):
        # git refuses to run if a part of these is missing.
        dropped.update(filter(_GIT_SETTING.fullmatch, environment))
    return dropped


def _is_named_so(name: str) -> bool:
    return bool(_NAME.search(name.upper())) and not _GIT_SETTING.fullmatch(name)
