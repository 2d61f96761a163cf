"""The clock, which is injected so that tests can control it."""

from collections.abc import Callable
from datetime import UTC, date, datetime, time

Clock = Callable[[], datetime]


def get_utc_now() -> datetime:
    return datetime.now(UTC)


def get_midnight(day: date) -> datetime:
    return datetime.combine(day, time.min, UTC)
