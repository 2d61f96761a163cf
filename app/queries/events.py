"""Event queries."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from sqlalchemy import ColumnElement, Select, func, select
from sqlalchemy.orm import Session

from app.db.models import IS_LIVE_EVENT, IS_PUBLIC, Article, Event, EventDay, Image, build_score_sort_key
from app.queries.articles import PUBLIC_ARTICLES, build_article_item
from app.queries.conditions import build_article_conditions, find_outlet_ids, get_stored_total
from app.queries.evidence import get_thumbnail_path
from app.queries.images import find_shared_images
from app.queries.paging import QueryPaginator
from app.schemas.filters import EventFilters
from app.schemas.responses import EventDetail, EventItem

_SCORE_COLUMNS = {"score": Event.highest_score, "mean_score": Event.mean_score, "disagreement": Event.disagreement}


@dataclass
class EventPreview:
    """The article scores and thumbnail shown in an event's list row."""

    scores: list[float] = field(default_factory=list)
    thumbnail: str | None = None


def list_events(session: Session, filters: EventFilters) -> QueryPaginator[EventItem]:
    """An event matches if any of its articles does. With `date`, the coverage sort uses that day's breadth."""
    events = select(Event).where(IS_LIVE_EVENT)
    key: Any = Event.breadth
    if filters.date:
        events, key = events.join(Event.days).where(EventDay.day == filters.date), EventDay.breadth
    if filters.leisure is not None:
        events = events.where(Event.is_leisure == filters.leisure)
    if filters.without:
        events = events.where(~_has_article(Article.outlet_id.in_(find_outlet_ids(session, filters.without))))
    if (name := filters.sort.lstrip("-")) in _SCORE_COLUMNS:
        key = build_score_sort_key(_SCORE_COLUMNS[name], filters.is_descending)
    elif name == "published":
        key = Event.first_published

    def build_query(use_index_scan: bool) -> Select[Event]:
        if not filters.copy_with_updates(date=None, leisure=None).is_filtered:
            return events
        matching = build_article_conditions(session, filters.copy_with_updates(leisure=None), use_index_scan)
        if use_index_scan:
            return events.where(_has_article(*matching))
        return events.where(Event.id.in_(select(Article.event_id).where(*matching)))

    def get_fast_total() -> int | None:
        return None if filters.is_filtered or filters.without else get_stored_total(session, "events")

    return QueryPaginator(
        session,
        filters,
        build_query,
        key,
        Event.id,
        lambda rows: [_build_event_item(row[0]) for row in rows],
        get_fast_total,
    )


def find_event_item(session: Session, event_id: int) -> EventItem | None:
    event = _find_live_event(session, event_id)
    return _build_event_item(event) if event else None


def find_event(session: Session, event_id: int) -> EventDetail | None:
    if not (event := _find_live_event(session, event_id)):
        return None
    members = PUBLIC_ARTICLES.where(Article.event_id == event.id)
    articles = session.scalars(members).all()
    articles = sorted(articles, key=lambda row: (row.score is None, row.score, row.published, row.id))
    later = select(Event).where(Event.earlier_id == event.id, Event.article_count > 0)
    return EventDetail(
        **dict(_build_event_item(event)),
        earlier=find_event_item(session, event.earlier_id) if event.earlier_id else None,
        later=[
            _build_event_item(row)
            for row in sorted(session.scalars(later), key=lambda row: -row.breadth)
            if not row.merged_into_id
        ],
        articles=list(map(build_article_item, articles)),
        shared_pictures=find_shared_images(session, articles),
    )


def load_event_previews(session: Session, events: Sequence[EventItem]) -> dict[int, EventPreview]:
    previews: defaultdict[int, EventPreview] = defaultdict(EventPreview)
    # A flagged image is not neutral, so it is never an event's thumbnail.
    is_unflagged_image = (Image.id == Article.image_id) & Article.image_reason.is_(None) & ~Image.is_flagged
    query = select(Article.event_id, Article.score, Image.id).outerjoin(Image, is_unflagged_image)
    query = query.where(Article.event_id.in_([event.id for event in events]), IS_PUBLIC)
    for event_id, score, image_id in session.execute(query.order_by(Article.centrality.desc())):
        preview = previews[event_id or 0]
        if score is not None:
            preview.scores.append(score)
        if image_id and not preview.thumbnail:
            preview.thumbnail = get_thumbnail_path(image_id)
    return previews


def get_newest_event_day(session: Session) -> date | None:
    return session.scalar(select(func.max(EventDay.day)))


def find_adjacent_event_days(session: Session, around: date) -> tuple[date | None, date | None]:
    """Return the nearest day with events before `around`, and the nearest after it."""
    return (
        session.scalar(select(func.max(EventDay.day)).where(EventDay.day < around)),
        session.scalar(select(func.min(EventDay.day)).where(EventDay.day > around)),
    )


def _find_live_event(session: Session, event_id: int) -> Event | None:
    """Follow `merged_into_id`. Return None if the event is missing or has no articles."""
    event = session.get(Event, event_id)
    if event and event.merged_into_id:
        event = session.get(Event, event.merged_into_id)
    return event if event and event.article_count else None


def _has_article(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    return select(Article.id).where(Article.event_id == Event.id, *conditions).exists()


def _build_event_item(event: Event) -> EventItem:
    return EventItem.model_validate(event, from_attributes=True)
