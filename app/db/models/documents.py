"""The stored `nlp.Document` of each content. Its body's entities and attributions are rows, for queries to filter."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from app.db.models.base import Base, TypedJson
from nlp.document import Document, EntityType


class DocumentRecord(Base):
    """A new `version` replaces the row, with its entities and attributions."""

    __tablename__ = "documents"
    id: Mapped[int] = mapped_column(primary_key=True)
    content_hash: Mapped[str] = mapped_column(index=True, unique=True)
    version: Mapped[str]
    annotations: Mapped[Document] = mapped_column(TypedJson(Document))
    """All that has no table of its own."""


class EntityRecord(Base):
    """One mention."""

    __tablename__ = "entities"
    document_id: Mapped[int] = mapped_column(ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True)
    start: Mapped[int] = mapped_column(primary_key=True)
    stop: Mapped[int]
    name: Mapped[str]
    type: Mapped[EntityType]
    sentiment: Mapped[float]


class AttributionRecord(Base):
    __tablename__ = "attributions"
    document_id: Mapped[int] = mapped_column(ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True)
    start: Mapped[int] = mapped_column(primary_key=True)
    stop: Mapped[int]
    is_direct: Mapped[bool]
    source_start: Mapped[int | None]
    source_stop: Mapped[int | None]
    speaker: Mapped[str | None]
