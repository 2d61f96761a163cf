"""Denormalized tables that keep lists fast. Triggers maintain all except `spans`."""

from datetime import date

from sqlalchemy import ForeignKey, Index, column, table
from sqlalchemy.orm import Mapped, mapped_column

from app.db.models.base import Base
from nlp.document import Voice


class Span(Base):
    """A flagged extent of a public article's current text. Of overlapping ones, only the most confident is stored."""

    __tablename__ = "spans"
    id: Mapped[int] = mapped_column(primary_key=True)
    article_id: Mapped[int] = mapped_column(ForeignKey("articles.id"))
    start: Mapped[int]
    stop: Mapped[int]
    sentence_start: Mapped[int]
    sentence_stop: Mapped[int]
    technique: Mapped[str]
    is_named: Mapped[bool]
    confidence: Mapped[float]
    voice: Mapped[Voice]
    speaker: Mapped[str | None]
    is_public: Mapped[bool]

    __table_args__ = (
        Index("ix_spans_article", "article_id", "is_public", "voice"),
        Index("ix_spans_technique", "technique", "is_named", "article_id", "is_public", "voice"),
        Index(None, "voice", "is_public"),
        Index(None, "confidence", "id"),
    )


class Tally(Base):
    """The number of public articles, and the sum of their scores, for each key."""

    __tablename__ = "tallies"
    day: Mapped[date] = mapped_column(primary_key=True)
    outlet_id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[str] = mapped_column(primary_key=True)
    is_leisure: Mapped[bool] = mapped_column(primary_key=True)
    band: Mapped[int] = mapped_column(primary_key=True)
    """-1 for no score."""
    model: Mapped[str] = mapped_column(primary_key=True)
    count: Mapped[int]
    score_sum: Mapped[float]

    __table_args__ = (Index(None, "outlet_id", "day"),)


class Total(Base):
    """How many `articles` each outlet has, and how many `events`, `public spans` and `other spans` there are."""

    __tablename__ = "totals"
    name: Mapped[str] = mapped_column(primary_key=True)
    outlet_id: Mapped[int] = mapped_column(primary_key=True)
    """0 for all but articles."""
    count: Mapped[int]


SEARCH = table("search", column("rowid"), column("search"))
"""The words of each current revision, by article id: FTS5 on SQLite, a tsvector on PostgreSQL."""


def is_declared(name: str | None, object_type: str, _: object) -> bool:
    """For Alembic, which would otherwise offer to drop the search index."""
    return not (object_type == "table" and (name or "").startswith(SEARCH.name))
