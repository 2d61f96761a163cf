"""The outlets, and one outlet's profile."""

from typing import Annotated

from fastapi import APIRouter, Request, Response

from app.queries.outlets import MIN_SHARED_EVENTS, find_profile, list_outlets
from app.queries.trends import list_trend
from app.schemas.filters import OutletFilters, ProfileFilters, TrendFilters
from web.dependencies import ReadSession, RowId, parse_known_parameters, require_found
from web.rendering import render_page

MAX_DAILY_POINTS = 120

router = APIRouter(include_in_schema=False)


@router.get("/outlets")
def show_outlets(
    request: Request, session: ReadSession, filters: Annotated[OutletFilters, parse_known_parameters(OutletFilters)]
) -> Response:
    return render_page(request, "outlets.html", page=list_outlets(session, filters).get_page(), filters=filters)


@router.get("/outlets/{outlet_id}")
def show_outlet(
    request: Request,
    session: ReadSession,
    outlet_id: RowId,
    filters: Annotated[ProfileFilters, parse_known_parameters(ProfileFilters)],
) -> Response:
    outlet = require_found(find_profile(session, outlet_id, filters), "outlet")
    trend = TrendFilters().copy_with_updates(
        since=filters.since, to=filters.to, kind=None if filters.kind == "all" else filters.kind
    )
    for interval in ("day", "week", "month"):
        trend = trend.copy_with_updates(interval=interval)
        if len(points := list_trend(session, trend, outlet_id).items) <= MAX_DAILY_POINTS:
            break
    return render_page(
        request,
        "outlet.html",
        outlet=outlet,
        filters=filters,
        min_events=MIN_SHARED_EVENTS,
        points=points,
        trend=trend.copy_with_updates(outlet=[outlet.name]),
    )
