from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from ingest.dates import AmbiguousDateError, parse_time, try_parse_time, validate_publication_time

NOON = datetime(2025, 11, 17, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    "value",
    [
        "2025-11-17T12:00:00Z",
        "2025-11-17 13:00:00+01:00",
        "Mon, 17 Nov 2025 07:00:00 EST",
        "17 November 2025 14:00 GMT+2",
        "11/17/2025 12:00 PM",
        "17.11.2025 12:00",
        "20251117120000",
        "20251117T120000Z",
        "1763380800",
        "1763380800000",
    ],
)
def test_each_format_parses_to_the_same_time(value):
    assert parse_time(value) == NOON


def test_ambiguous_date_requires_day_first():
    with pytest.raises(AmbiguousDateError):
        parse_time("01/02/2025")
    assert parse_time("01/02/2025", day_first=True).month == 2
    assert parse_time("2025/01/02", day_first=True).month == 1


@pytest.mark.parametrize("value", ["Monday", "17 November", "2025", "12:00", "soon"])
def test_a_partial_date_is_not_completed_from_today(value):
    assert try_parse_time(value) is None


def test_future_and_pre_1995_times_are_rejected():
    assert validate_publication_time(NOON, seen=NOON) == NOON
    assert validate_publication_time(NOON + timedelta(days=700), seen=NOON) is None
    assert validate_publication_time(datetime(1970, 1, 1, tzinfo=UTC), seen=NOON) is None


@given(st.integers(0, 2**32))
def test_standard_formats_round_trip(seconds):
    timestamp = datetime.fromtimestamp(seconds, UTC)
    assert parse_time(timestamp.isoformat()) == parse_time(format_datetime(timestamp)) == timestamp


@given(st.text("0123456789-/:.+TZ NovGMT", max_size=30))
@example("2025-11-17T13:00:00+01:00")
@example("17 Nov 2025")
def test_any_text_gives_a_utc_time_or_none(value):
    assert (try_parse_time(value) or NOON).tzinfo is UTC
