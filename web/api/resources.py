"""The API's read-only routes."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from app.queries.articles import find_article, list_articles
from app.queries.blind_spots import summarize_outlet_groups
from app.queries.comparison import compare_outlets
from app.queries.copies import list_copies
from app.queries.events import find_event, list_events
from app.queries.outlets import find_profile, list_outlets
from app.queries.spans import list_spans
from app.queries.trends import list_trend
from app.schemas.blind_spots import BlindSpots
from app.schemas.comparison import Comparison
from app.schemas.copies import CopyItem
from app.schemas.filters import (
    ArticleFilters,
    ComparisonFilters,
    CopyFilters,
    EventFilters,
    OutletFilters,
    ProfileFilters,
    SpanFilters,
    TrendFilters,
)
from app.schemas.outlets import OutletItem, OutletProfile
from app.schemas.responses import ArticleDetail, ArticleItem, EventDetail, EventItem, Listing
from app.schemas.spans import QuotableSpan
from app.schemas.trends import TrendPoint
from web.dependencies import FullText, ReadSession, RowId, require_found
from web.errors import ERROR_RESPONSES
from web.serializers.lists import build_list_response, build_listing

# Each route's `name` fixes its public operationId, independently of the handler's name.
router = APIRouter(prefix="/api/v1", responses=ERROR_RESPONSES)
_EXPORT_RESPONSES: dict[int | str, dict[str, Any]] = {200: {"content": {"text/csv": {}, "application/atom+xml": {}}}}
_list_route = partial(router.get, responses=_EXPORT_RESPONSES)


@_list_route("/events", name="events", response_model=Listing[EventItem])
def get_events(request: Request, filters: Annotated[EventFilters, Query()]) -> Response:
    """Events with at least one matching article, those with the most independent reports first."""
    return build_list_response(request, filters, EventItem, lambda session: list_events(session, filters))


@router.get("/events/{event_id}", name="event")
def get_event(session: ReadSession, event_id: RowId) -> EventDetail:
    """One event with its articles. If it was merged into another, the answer is that one, with its id."""
    return require_found(find_event(session, event_id), "event")


@router.get("/events/{event_id}/compare", name="compare")
def get_comparison(
    session: ReadSession, event_id: RowId, filters: Annotated[ComparisonFilters, Query()], full_text: FullText
) -> Comparison:
    """How up to six outlets told one event, with the words that divide them."""
    return require_found(compare_outlets(session, event_id, filters, full_text), "event")


@_list_route("/blindspots", name="blind_spots", response_model=BlindSpots)
def get_blind_spots(request: Request, session: ReadSession, filters: Annotated[EventFilters, Query()]) -> Any:
    """Events that the `outlet` group covered, and on which we found nothing from the `without` group."""
    covering, absent = summarize_outlet_groups(session, filters)
    if filters.format != "json":
        return get_events(request, filters)
    return BlindSpots(
        **dict(build_listing(request, list_events(session, filters).get_page())), covering=covering, absent=absent
    )


@_list_route("/articles", name="articles", response_model=Listing[ArticleItem])
def get_articles(request: Request, filters: Annotated[ArticleFilters, Query()], full_text: FullText) -> Response:
    """Articles, newest first, including those of which we have only the headline."""
    return build_list_response(
        request, filters, ArticleItem, lambda session: list_articles(session, filters, full_text)
    )


@router.get("/articles/{article_id}", name="article")
def get_article(session: ReadSession, article_id: RowId, full_text: FullText) -> ArticleDetail:
    """One article with its public sentences. If it was a duplicate, the answer is the other, with its id."""
    return require_found(find_article(session, article_id, full_text), "article")


@_list_route("/articles/{article_id}/copies", name="copies", response_model=Listing[CopyItem])
def get_copies(
    request: Request, article_id: RowId, filters: Annotated[CopyFilters, Query()], full_text: FullText
) -> Response:
    """This article and all that share its text, each with how it differs from the earliest that we saw."""
    return build_list_response(
        request,
        filters,
        CopyItem,
        lambda session: require_found(list_copies(session, article_id, filters, full_text), "article"),
    )


@_list_route("/spans", name="spans", response_model=Listing[QuotableSpan])
def get_spans(request: Request, filters: Annotated[SpanFilters, Query()], full_text: FullText) -> Response:
    """Flagged wording in the public sentences of matching articles, each piece with its sentence."""
    return build_list_response(request, filters, QuotableSpan, lambda session: list_spans(session, filters, full_text))


@_list_route("/outlets", name="outlets", response_model=Listing[OutletItem])
def get_outlets(request: Request, filters: Annotated[OutletFilters, Query()]) -> Response:
    """Outlets, each with how many of its articles match."""
    return build_list_response(request, filters, OutletItem, lambda session: list_outlets(session, filters))


@router.get("/outlets/{outlet_id}", name="outlet")
def get_outlet(session: ReadSession, outlet_id: RowId, filters: Annotated[ProfileFilters, Query()]) -> OutletProfile:
    """One outlet beside the others on the same events, so that its choice of topics does not pass for slant."""
    return require_found(find_profile(session, outlet_id, filters), "outlet")


@_list_route("/trends", name="trends", response_model=Listing[TrendPoint])
def get_trends(request: Request, filters: Annotated[TrendFilters, Query()]) -> Response:
    """For each period, the share of the chosen outlets' articles that match, with gaps and model changes."""
    return build_list_response(request, filters, TrendPoint, lambda session: list_trend(session, filters))
