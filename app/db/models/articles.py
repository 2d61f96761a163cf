"""Outlets, their articles, and each article's links and fetches."""

from datetime import date, datetime, timedelta
from enum import StrEnum

from sqlalchemy import ColumnElement, ForeignKey, Index, SQLColumnExpression, event, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.clock import get_midnight
from app.db.models.base import Base, build_score_sort_key
from app.db.models.content import Revision, Score
from app.db.models.derived import Span
from app.db.models.images import Image
from ingest.article import Genre, Via
from nlp.document import Genre as TextGenre
from scoring.text.assessment import get_band_index


class Outlet(Base):
    __tablename__ = "outlets"
    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    domains: Mapped[list[str]]
    country: Mapped[str] = mapped_column(default="")
    ownership: Mapped[str] = mapped_column(default="")
    tags: Mapped[list[str]] = mapped_column(default=list, server_default="[]")
    is_collected: Mapped[bool] = mapped_column(default=False)
    """True while the outlets file lists it."""


class ArticleState(StrEnum):
    LISTED = "listed"
    READ = "read"
    HEADLINE_ONLY = "headline_only"
    MERGED = "merged"
    TAKEN_DOWN = "taken_down"


_PUBLIC_STATES = ArticleState.READ, ArticleState.HEADLINE_ONLY


class Kind(StrEnum):
    OWN = "own"
    OPINION = "opinion"
    AGENCY = "agency"
    """Credited to an agency, or a near-duplicate of an earlier article."""


class Article(Base):
    __tablename__ = "articles"
    id: Mapped[int] = mapped_column(primary_key=True)
    outlet_id: Mapped[int] = mapped_column(ForeignKey("outlets.id"))
    url: Mapped[str | None]
    imported_id: Mapped[str | None]
    title: Mapped[str]
    title_via: Mapped[Via | None]
    """The source of `title`; None once the page has supplied it."""
    first_seen: Mapped[datetime]
    published: Mapped[datetime]
    is_dated: Mapped[bool]
    """False where `published` falls back to `first_seen`."""
    byline: Mapped[str | None]
    agency: Mapped[str | None]
    section: Mapped[str | None]
    genre: Mapped[Genre] = mapped_column(default=Genre.UNKNOWN)
    """As the page, its URL or its headline declares it."""
    text_genre: Mapped[TextGenre | None]
    """As the analysis reads it from the text; None if the article has no score."""
    image_url: Mapped[str | None]

    state: Mapped[ArticleState] = mapped_column(default=ArticleState.LISTED)
    reason: Mapped[str | None]
    """Why it has no text, or no score."""
    merged_into_id: Mapped[int | None] = mapped_column(ForeignKey("articles.id"), index=True)
    canonical_key: Mapped[str | None] = mapped_column(index=True)
    story_number: Mapped[str | None] = mapped_column(index=True)
    text_hash: Mapped[str | None] = mapped_column(index=True)
    """Of the newest revision; None if its text is empty."""

    copy_of_id: Mapped[int | None] = mapped_column(ForeignKey("articles.id"), index=True)
    is_agency_copy: Mapped[bool] = mapped_column(default=False, server_default=false())
    is_leisure: Mapped[bool] = mapped_column(default=False, server_default=false())
    kind: Mapped[Kind] = mapped_column(server_default=Kind.OWN.value)
    score_model: Mapped[str | None] = mapped_column(index=True)
    score: Mapped[float | None]
    band: Mapped[int | None]
    """An index into `BANDS`."""
    event_id: Mapped[int | None] = mapped_column(ForeignKey("events.id"))
    centrality: Mapped[float] = mapped_column(default=0)
    """Its similarity to its event's centroid."""
    peer_score: Mapped[float | None]
    """The mean score of the other outlets' own news on its event."""
    image_id: Mapped[int | None] = mapped_column(ForeignKey("images.id"), index=True)
    image_reason: Mapped[str | None]
    """Why its image is not displayed."""
    correction: Mapped[str | None]
    corrected_at: Mapped[datetime | None]

    outlet: Mapped[Outlet] = relationship()
    image: Mapped[Image | None] = relationship()
    revisions: Mapped[list[Revision]] = relationship(order_by=Revision.id)
    fetches: Mapped[list[Fetch]] = relationship(order_by="Fetch.id", viewonly=True)
    spans: Mapped[list[Span]] = relationship(cascade="all, delete-orphan")

    __table_args__ = (
        Index(None, "published", "id"),
        Index(None, "outlet_id", "published"),
        Index(None, "event_id", "outlet_id"),
    )

    @property
    def is_public(self) -> bool:
        return self.state in _PUBLIC_STATES


@event.listens_for(Article, "before_insert")
@event.listens_for(Article, "before_update")
def _derive_kind_and_band(_mapper: object, _connection: object, article: Article) -> None:
    """Bulk updates bypass this, so they must not change the columns that it reads."""
    reads_as_opinion = article.text_genre is TextGenre.OPINION and article.genre is not Genre.LIVE_OR_DIGEST
    if article.genre is Genre.OPINION or reads_as_opinion:
        article.kind = Kind.OPINION
    else:
        article.kind = Kind.AGENCY if article.is_agency_copy or article.copy_of_id else Kind.OWN
    article.band = None if article.score is None else get_band_index(article.score)


class Link(Base):
    """A URL under which a source listed an article."""

    __tablename__ = "links"
    key: Mapped[str] = mapped_column(primary_key=True)
    via: Mapped[Via] = mapped_column(primary_key=True)
    article_id: Mapped[int] = mapped_column(ForeignKey("articles.id"), index=True)
    listing: Mapped[str] = mapped_column(default="")
    """The title and update time that the source last gave. A change triggers a refetch."""

    article: Mapped[Article] = relationship()


class Fetch(Base):
    """One attempt to download and extract an article's page, whether or not it produced a revision."""

    __tablename__ = "fetches"
    id: Mapped[int] = mapped_column(primary_key=True)
    article_id: Mapped[int] = mapped_column(ForeignKey("articles.id"), index=True)
    fetched_at: Mapped[datetime]
    reason: Mapped[str | None]
    """Why it produced no text."""


IS_PUBLIC = Article.state.in_(_PUBLIC_STATES)
IS_CURRENT_REVISION = (Revision.article_id == Article.id) & Revision.is_current
IS_CURRENT_SCORE = (Score.content_hash == Revision.content_hash) & (Score.model == Article.score_model)
SHOWS_IMAGE = Article.image_id.is_not(None) & Article.image_reason.is_(None)

Index("ix_articles_score_down", build_score_sort_key(Article.score, True), Article.id)
Index("ix_articles_score_up", build_score_sort_key(Article.score, False), Article.id)


def is_outdated(model: SQLColumnExpression[str | None], current: str) -> ColumnElement[bool]:
    return (model < current) | (model > current)  # != would not use the index


def is_published_from(day: date) -> ColumnElement[bool]:
    return Article.published >= get_midnight(day)


def is_published_through(day: date) -> ColumnElement[bool]:
    return Article.published < get_midnight(day + timedelta(1))


def is_published_on(day: date) -> ColumnElement[bool]:
    return is_published_from(day) & is_published_through(day)
