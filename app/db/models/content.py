"""Revisions, their texts, and the model outputs for their content."""

from datetime import datetime

from sqlalchemy import ForeignKey, select
from sqlalchemy.orm import Mapped, column_property, mapped_column, relationship

from app.db.models.base import Base, TypedJson
from scoring.text.assessment import Assessment


class ArticleText(Base):
    """A body text, stored once for all revisions that have it. Empty for a headline-only article."""

    __tablename__ = "texts"
    hash: Mapped[str] = mapped_column(primary_key=True)
    body: Mapped[str]


class Revision(Base):
    """An article's headline and text from one time on. A change that is reverted makes three revisions."""

    __tablename__ = "revisions"
    id: Mapped[int] = mapped_column(primary_key=True)
    article_id: Mapped[int] = mapped_column(ForeignKey("articles.id"), index=True)
    is_current: Mapped[bool] = mapped_column(default=True)
    """True for the newest revision of a public article."""
    fetched_at: Mapped[datetime]
    title: Mapped[str]
    text_hash: Mapped[str] = mapped_column(ForeignKey("texts.hash"), index=True)
    content_hash: Mapped[str] = mapped_column(index=True)
    """Identifies the headline and text together. Model outputs are keyed by it."""
    extractor_version: Mapped[str | None]
    """None where the text was imported, or the extractor was not recorded."""

    text: Mapped[str] = column_property(
        select(ArticleText.body).where(ArticleText.hash == text_hash).correlate_except(ArticleText).scalar_subquery(),
        deferred=True,
    )
    scores: Mapped[list[Score]] = relationship(
        primaryjoin="Revision.content_hash == foreign(Score.content_hash)", order_by="Score.scored_at", viewonly=True
    )

    def get_assessment(self, model: str | None) -> Assessment:
        return next((score.assessment for score in self.scores if score.model == model), Assessment())


class Score(Base):
    """One model's result for one content. `Article.score` repeats the newest, for sorting."""

    __tablename__ = "scores"
    content_hash: Mapped[str] = mapped_column(primary_key=True)
    model: Mapped[str] = mapped_column(primary_key=True)
    scored_at: Mapped[datetime]
    score: Mapped[float | None]
    assessment: Mapped[Assessment] = mapped_column(TypedJson(Assessment))


class Embedding(Base):
    """Vectors are comparable only within one `model`."""

    __tablename__ = "embeddings"
    content_hash: Mapped[str] = mapped_column(primary_key=True)
    model: Mapped[str] = mapped_column(primary_key=True)
    vector: Mapped[bytes]
