"""GDELT's 15-minute slots, each identified by its start time in UTC."""

from datetime import datetime, timedelta

SLOT = timedelta(minutes=15)
SLOTS_PER_DAY = 96
TIMESTAMP_FORMAT = "%Y%m%d%H%M%S"
PUBLICATION_DELAY = timedelta(minutes=75)
"""A request earlier than this after the slot may get a 404, which GDELT caches for up to an hour."""


def get_newest_settled_slot(now: datetime) -> datetime:
    cutoff = now - PUBLICATION_DELAY
    return cutoff.replace(minute=cutoff.minute // 15 * 15, second=0, microsecond=0)


def list_slots(first: datetime, last: datetime) -> list[datetime]:
    return [first + step * SLOT for step in range((last - first) // SLOT + 1)]
