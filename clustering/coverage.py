"""Counts the independent reports among an event's articles."""

from collections.abc import Sequence
from typing import NamedTuple


class Authorship(NamedTuple):
    original: int
    """The id of the original article, shared by its copies."""
    is_copy: bool
    outlet: str
    agency: str | None


def count_independent_reports(authorships: Sequence[Authorship]) -> int:
    """Count distinct authors (outlets or agencies). A copy counts for the author of its original."""
    authors: dict[int, str] = {}
    # An agency credit on any copy applies to the whole group; otherwise the original's outlet is the author.
    for authorship in sorted(authorships, key=lambda authorship: (not authorship.agency, authorship.is_copy)):
        authors.setdefault(authorship.original, authorship.agency or authorship.outlet)
    return len(set(authors.values()))
