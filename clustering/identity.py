"""Keeps event ids stable between clustering runs."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple


class EventIdMatch(NamedTuple):
    inherited: dict[int, int]
    """Maps a new event's index to the old id that it keeps."""
    absorbed: dict[int, int]
    """Maps a retired id to the index of the new event that has most of its articles."""


def match_event_ids(events: Sequence[Iterable[int]], old_ids: Sequence[int | None]) -> EventIdMatch:
    """Match `events` (lists of article indices) to `old_ids`, the previous event id of each article."""
    overlap_counts = Counter(
        (old_id, index)
        for index, members in enumerate(events)
        for member in members
        if (old_id := old_ids[member]) is not None
    )
    result = EventIdMatch({}, {})
    assigned_ids = set()
    # An id goes to the event with most of its articles. When two ids meet, the one with more articles is kept.
    for old_id, index in sorted(overlap_counts, key=lambda pair: (-overlap_counts[pair], pair)):
        if old_id not in assigned_ids:
            assigned_ids.add(old_id)
            if result.inherited.setdefault(index, old_id) != old_id:
                result.absorbed[old_id] = index
    return result
