"""Reads a date or a time as people and tools write it.

Part of the stored format, so it uses neither the clock, the locale nor `fromisoformat`, whose rules
change between Python versions.
"""

import re
from datetime import UTC, date, datetime, timedelta, timezone

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4})"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_CLOCK = (
    r"(?P<hour>\d\d?)[:-]?(?P<minute>\d\d)(?:[:-]?(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)??"
    r" ?(?P<half>[ap]m)?"
)
_ZONE = r" ?(?:z|utc|gmt)? ?(?:(?P<sign>[-+])(?P<hours>\d\d?)(?::?(?P<minutes>[0-5]\d))?)?"
# What follows an offset only names it again: `+0200 CEST`, `+02:00[Europe/Paris]`.
_TIME = rf"(?:(?:t|_|,? (?:at )?){_CLOCK}{_ZONE}(?(sign)(?: [a-z]{{3,5}}| ?[(\[][^()]*[)\]])?))?"
_SPELLINGS = (
    rf"{_YEAR}[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?{_TIME}",
    rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d){_TIME}",
    rf"{_WEEKDAY}{_DAY}[ -]{_MONTH},?[ -]{_YEAR}{_TIME}",
    rf"{_WEEKDAY}{_MONTH} {_DAY},? {_YEAR}{_TIME}",
    rf"{_WEEKDAY}{_MONTH} {_DAY} {_CLOCK}{_ZONE} {_YEAR}",  # date
    rf"{_WEEKDAY}{_MONTH} {_DAY} {_CLOCK} {_YEAR}{_ZONE}",  # git log
    rf"(?P<day>\d\d?)(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark){_YEAR}{_TIME}",
)
_LONGEST = 100
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_HOW = "write it like 2026-07-26 or 2026-07-26T14:30:00+02:00"


def read_moment(value: object) -> datetime:
    """In UTC. A time without a zone is taken as UTC."""
    return _read(value).astimezone(UTC)


def read_day(value: object) -> str:
    """As YYYY-MM-DD. Any time of day is dropped."""
    return "" if value == "" else _read(value).date().isoformat()


def _read(value: object) -> datetime:
    text = value.isoformat() if isinstance(value, date) else str(value)
    text = " ".join(text.lower().split()) if len(text) <= _LONGEST else ""
    if unix := re.fullmatch(r"([0-9]{10})(?:\.?([0-9]{3})|\.[0-9]+)?", text):
        return _EPOCH + timedelta(seconds=int(unix[1]), milliseconds=int(unix[2] or 0))
    for spelling in _SPELLINGS:
        if match := re.fullmatch(spelling, text, re.ASCII):
            return _moment(match.groupdict(""))
    raise ValueError(f"is not a date, or its zone is a name other than UTC; {_HOW}")


def _moment(parts: dict[str, str]) -> datetime:
    month, day = _month_and_day(parts)
    year, hour, minute, second, hours, minutes = (
        int(parts[name] or 0) for name in ("year", "hour", "minute", "second", "hours", "minutes")
    )
    if not 1970 <= year <= 9998 and (year, parts["hour"]) != (9999, ""):
        raise ValueError("must be in the years 1970 to 9998")
    if parts["half"] and hour <= 12:
        hour = hour % 12 + (12 if parts["half"] == "pm" else 0)
    offset = timedelta(hours=hours, minutes=minutes) * (-1 if parts["sign"] == "-" else 1)
    microsecond = int(parts["fraction"][:6].ljust(6, "0"))
    try:
        return datetime(year, month, day, hour, minute, second, microsecond, timezone(offset))
    except ValueError:
        raise ValueError(f"names a day or time that does not exist; {_HOW}") from None


def _month_and_day(parts: dict[str, str]) -> tuple[int, int]:
    month = int(parts["month"]) if parts["month"].isdigit() else _MONTHS.index(parts["month"]) + 1
    day = int(parts["day"])
    if "mark" not in parts:
        return month, day
    if day != month and max(day, month) <= 12:
        raise ValueError(f"could have the day or the month first; {_HOW}")
    return min(day, month), max(day, month)
