"""Events. Clustering assigns their articles and time range, and the `summarize` stage computes the rest."""

from datetime import date, datetime

from sqlalchemy import ForeignKey, Index, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.db.models.base import Base, build_score_sort_key


class Event(Base):
    __tablename__ = "events"
    id: Mapped[int] = mapped_column(primary_key=True)
    merged_into_id: Mapped[int | None] = mapped_column(ForeignKey("events.id"))
    earlier_id: Mapped[int | None] = mapped_column(ForeignKey("events.id"), index=True)
    """The previous event of the same story."""
    centroid: Mapped[bytes | None]
    embedding_model: Mapped[str | None]
    """The model whose vectors `centroid` averages."""
    first_published: Mapped[datetime] = mapped_column(index=True)
    last_published: Mapped[datetime]

    headline: Mapped[str] = mapped_column(default="")
    headline_article_id: Mapped[int]
    article_count: Mapped[int] = mapped_column(default=0)
    """0 before the first summary, and when no public article is left. Such an event is not displayed."""
    outlet_count: Mapped[int] = mapped_column(default=0)
    report_count: Mapped[int] = mapped_column(default=0)
    breadth: Mapped[int] = mapped_column(default=0, index=True)
    """The sort key for ranking by coverage."""
    lowest_score: Mapped[float | None]
    highest_score: Mapped[float | None]
    mean_score: Mapped[float | None]
    disagreement: Mapped[float | None]
    """The highest outlet's mean score minus the lowest's."""
    is_leisure: Mapped[bool] = mapped_column(default=False, server_default=false())

    days: Mapped[list[EventDay]] = relationship(cascade="all, delete-orphan")


class EventDay(Base):
    """An event's coverage on one UTC day."""

    __tablename__ = "event_days"
    event_id: Mapped[int] = mapped_column(ForeignKey("events.id"), primary_key=True)
    day: Mapped[date] = mapped_column(primary_key=True)
    breadth: Mapped[int]

    __table_args__ = (Index(None, "day", "breadth", "event_id"),)


IS_LIVE_EVENT = Event.merged_into_id.is_(None) & (Event.article_count > 0)

# Partial, or SQLite would choose this index for every list of live events and then sort all rows.
_IS_MERGED = Event.merged_into_id.is_not(None)
Index("ix_events_merged", Event.merged_into_id, sqlite_where=_IS_MERGED, postgresql_where=_IS_MERGED)
Index("ix_events_score_down", build_score_sort_key(Event.highest_score, True), Event.id)
Index("ix_events_score_up", build_score_sort_key(Event.highest_score, False), Event.id)
Index("ix_events_mean_down", build_score_sort_key(Event.mean_score, True), Event.id)
Index("ix_events_disagreement_down", build_score_sort_key(Event.disagreement, True), Event.id)
