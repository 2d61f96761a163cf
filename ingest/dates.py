"""Parses and validates publication times in the formats that sources and users write."""

import re
from datetime import UTC, datetime, time, timedelta

from dateutil import parser

EARLIEST_WEB_NEWS = datetime(1995, 1, 1, tzinfo=UTC)
CLOCK_SKEW = timedelta(minutes=20)

_ZONE_HOURS = {
    "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "UT": 0, "BST": 1,
    "CET": 1, "CEST": 2, "WAT": 1, "SAST": 2, "EET": 2, "EEST": 3, "MSK": 3, "PKT": 5, "IST": 5.5, "SGT": 8,
    "HKT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
}  # fmt: skip
_ZONE_OFFSET_SECONDS = {name: int(hours * 3600) for name, hours in _ZONE_HOURS.items()}
_UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3}|\.\d+)?")
# A spreadsheet's serial date: days since `_SPREADSHEET_EPOCH`. Matches the years 1982 to 2064.
_SPREADSHEET_DAY = re.compile(r"[345]\d{4}(?:[.,]\d+)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_NUMERIC_DATE = re.compile(r"(?<![\d/.:-])(\d\d?)([/.-])(\d\d?)\2(?:\d{4}|\d\d)(?!\d)")
# "GMT+2" means UTC+2 here; dateutil follows POSIX and would parse it as UTC-2.
_OFFSET_PREFIX = re.compile(r"(?:GMT|UTC)\s*(?=[+-]\d)")


class AmbiguousDateError(ValueError):
    """A date such as 01/02/2024."""


def parse_time(value: str, day_first: bool | None = None) -> datetime:
    """Return `value` in UTC, which is assumed if it has no time zone. Raises ValueError."""
    value = value.strip()
    if unix_match := _UNIX_TIME.fullmatch(value):
        return datetime.fromtimestamp(int(unix_match[1]), UTC)
    if _SPREADSHEET_DAY.fullmatch(value):
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(value.replace(",", ".")) * 86400))
    try:
        parsed = _parse_datetime(value, day_first)
        return parsed.replace(tzinfo=parsed.tzinfo or UTC).astimezone(UTC)
    except (ArithmeticError, parser.ParserError) as error:
        raise ValueError(f"{value!r} is not a date") from error


def try_parse_time(value: str | None) -> datetime | None:
    try:
        return parse_time(value) if value else None
    except ValueError:
        return None


def detect_day_first(value: str) -> bool | None:
    """Return whether a numeric date has its day first, or None if `value` is ambiguous or not numeric."""
    match = _NUMERIC_DATE.search(value)
    if not match or max(int(match[1]), int(match[3])) <= 12:
        return True if match and match[2] == "." else None
    return int(match[1]) > 12


def validate_publication_time(claimed: datetime | None, seen: datetime) -> datetime | None:
    """Return `claimed`, or None if it is before `EARLIEST_WEB_NEWS` or more than `CLOCK_SKEW` after `seen`."""
    return claimed if claimed and EARLIEST_WEB_NEWS <= claimed <= seen + CLOCK_SKEW else None


def is_bare_date(timestamp: datetime) -> bool:
    return timestamp.time() == time.min


def _parse_datetime(value: str, day_first: bool | None) -> datetime:
    if re.match(r"\d{4}-\d\d-\d\d(?:$|T[\d:.+Z-]+$)", value):
        return datetime.fromisoformat(value)
    numeric = _NUMERIC_DATE.search(value)
    detected_day_first = detect_day_first(value)
    if numeric and detected_day_first is None and int(numeric[1]) != int(numeric[3]):
        if day_first is None:
            raise AmbiguousDateError(f"{value!r} could have its day or its month first")
        detected_day_first = day_first
    # Parse with two defaults: the results differ if `value` lacks its year, month or day.
    first, second = (
        parser.parse(
            _OFFSET_PREFIX.sub("", value),
            default=default,
            dayfirst=bool(detected_day_first),
            tzinfos=_ZONE_OFFSET_SECONDS,
        )
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))  # noqa: DTZ001
    )
    if first != second:
        raise ValueError(f"{value!r} lacks a year, month or day")
    return first
