"""Search pages that share one set of filters: articles, events, sentences, trends and blind spots."""

from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from sqlalchemy.orm import Session

from app.queries.articles import find_earliest_article, list_articles
from app.queries.blind_spots import summarize_outlet_groups
from app.queries.events import list_events, load_event_previews
from app.queries.outlets import list_outlet_choices
from app.queries.spans import list_spans
from app.queries.trends import list_trend
from app.schemas.filters import ArticleFilters, EventFilters, Filters, SpanFilters, TrendFilters
from web.dependencies import FullText, ReadSession, parse_known_parameters
from web.rendering import render_page

EventParameters = Annotated[EventFilters, parse_known_parameters(EventFilters)]

router = APIRouter(include_in_schema=False)


@router.get("/search")
@router.get("/articles")
def show_articles(
    request: Request,
    session: ReadSession,
    filters: Annotated[ArticleFilters, parse_known_parameters(ArticleFilters)],
    full_text: FullText,
) -> Response:
    articles = list_articles(session, filters, full_text)
    earliest_match = find_earliest_article(articles) if filters.q else None
    return _render_search_page(
        request, session, "articles.html", filters, page=articles.get_page(), earliest=earliest_match
    )


@router.get("/events")
def show_events(request: Request, session: ReadSession, filters: EventParameters) -> Response:
    page = list_events(session, filters).get_page()
    return _render_search_page(
        request, session, "events.html", filters, page=page, previews=load_event_previews(session, page.items)
    )


@router.get("/sentences")
def show_sentences(
    request: Request,
    session: ReadSession,
    filters: Annotated[SpanFilters, parse_known_parameters(SpanFilters)],
    full_text: FullText,
) -> Response:
    return _render_search_page(
        request, session, "sentences.html", filters, page=list_spans(session, filters, full_text).get_page()
    )


@router.get("/trends")
def show_trends(
    request: Request, session: ReadSession, filters: Annotated[TrendFilters, parse_known_parameters(TrendFilters)]
) -> Response:
    return _render_search_page(request, session, "trends.html", filters, page=list_trend(session, filters).get_page())


@router.get("/blindspots")
def show_blind_spots(request: Request, session: ReadSession, filters: EventParameters) -> Response:
    if not (filters.outlet and filters.without):
        return _render_search_page(request, session, "blind_spots.html", filters, page=None)
    groups, page = summarize_outlet_groups(session, filters), list_events(session, filters).get_page()
    return _render_search_page(
        request,
        session,
        "blind_spots.html",
        filters,
        page=page,
        group_summaries=groups,
        previews=load_event_previews(session, page.items),
    )


def _render_search_page(request: Request, session: Session, template: str, filters: Filters, **values: Any) -> Response:
    shared_filters = Filters().copy_with_updates(
        **{name: getattr(filters, name) for name in Filters.model_fields.keys() - {"sort", "limit"}}
    )
    extra_filters = filters.copy_with_updates(q=None, cursor=None).model_dump(exclude_defaults=True)
    return render_page(
        request,
        template,
        filters=filters,
        shared_filters=shared_filters,
        choices=list_outlet_choices(session),
        has_extra_filters=bool(extra_filters),
        **values,
    )
