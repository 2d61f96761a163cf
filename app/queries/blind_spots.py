"""Collection statistics for the two outlet groups of a blind spot query."""

from sqlalchemy.orm import Session

from app.queries.conditions import find_outlets
from app.queries.outlets import count_articles_by_outlet
from app.schemas.blind_spots import OutletGroupSummary
from app.schemas.filters import EventFilters, InvalidParameterError


def summarize_outlet_groups(session: Session, filters: EventFilters) -> tuple[OutletGroupSummary, OutletGroupSummary]:
    """Return the `outlet` group and the `without` group."""
    counts = count_articles_by_outlet(
        session, EventFilters().copy_with_updates(date=filters.date, since=filters.since, to=filters.to)
    )
    groups = []
    for parameter, names in (("outlet", filters.outlet), ("without", filters.without)):
        # An unknown outlet has no articles, so every event would be a false blind spot.
        if unknown := [name for name in names if not find_outlets(session, [name])]:
            raise InvalidParameterError(parameter, f"unknown outlet or group {unknown[0]!r}")
        if not (outlets := find_outlets(session, names)):
            raise InvalidParameterError(parameter, "name an outlet or a group, such as ownership:state")
        groups.append(
            OutletGroupSummary(
                outlets=[outlet.name for outlet in outlets],
                article_count=sum(counts.get(outlet.id, 0) for outlet in outlets),
                not_collected=[outlet.name for outlet in outlets if not counts.get(outlet.id)],
            )
        )
    return groups[0], groups[1]
