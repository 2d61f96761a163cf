"""The front page, an event, and its outlets side by side."""

from typing import Annotated

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from app.clock import get_utc_now
from app.queries import collection
from app.queries.comparison import compare_outlets
from app.queries.events import (
    find_adjacent_event_days,
    find_event,
    get_newest_event_day,
    list_events,
    load_event_previews,
)
from app.queries.spans import find_top_spans
from app.schemas.filters import ComparisonFilters, EventFilters
from scoring.text.assessment import BAND_EDGES
from web.dependencies import FullText, ReadSession, RowId, parse_known_parameters, require_found
from web.rendering import render_page

EVENTS_PER_PAGE = 30

router = APIRouter(include_in_schema=False)


@router.get("/")
def show_front_page(
    request: Request, session: ReadSession, filters: Annotated[EventFilters, parse_known_parameters(EventFilters)]
) -> Response:
    now = get_utc_now()
    day = filters.date or get_newest_event_day(session) or collection.get_newest_article_day(session) or now.date()
    filters = filters.copy_with_updates(date=day)
    events = list_events(session, filters.copy_with_updates(limit=min(filters.limit, EVENTS_PER_PAGE))).get_page()
    earlier, later = find_adjacent_event_days(session, day)
    return render_page(
        request,
        "front.html",
        filters=filters,
        day=day,
        earlier=earlier,
        later=later,
        page=events,
        previews=load_event_previews(session, events.items),
        coverage=collection.get_day_coverage(session, day),
        active_run=collection.find_active_run(session, now),
        last_collection=collection.find_last_collection(session),
    )


@router.get("/events/{event_id}")
def show_event(request: Request, session: ReadSession, event_id: RowId) -> Response:
    event = require_found(find_event(session, event_id), "event")
    if event.id != event_id:
        return RedirectResponse(f"/events/{event.id}", 301)
    high_score_ids = [article.id for article in event.articles if (article.score or 0) >= BAND_EDGES[1]]
    return render_page(request, "event.html", event=event, top_spans=find_top_spans(session, high_score_ids))


@router.get("/events/{event_id}/compare")
def show_comparison(
    request: Request,
    session: ReadSession,
    event_id: RowId,
    filters: Annotated[ComparisonFilters, parse_known_parameters(ComparisonFilters)],
    full_text: FullText,
) -> Response:
    comparison = require_found(compare_outlets(session, event_id, filters, full_text), "event")
    return render_page(request, "compare.html", comparison=comparison, filters=filters)
