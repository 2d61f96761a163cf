"""Lead images. The original files are not kept."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from app.db.models.base import Base, TypedJson
from scoring.images.result import ImageResult


class Image(Base):
    """One file, shared by all articles and URLs that have it."""

    __tablename__ = "images"
    id: Mapped[int] = mapped_column(primary_key=True)
    digest: Mapped[str] = mapped_column(index=True, unique=True)
    fetched_at: Mapped[datetime] = mapped_column(index=True)
    fingerprint: Mapped[bytes]
    model: Mapped[str | None]
    """None if image scoring was off."""
    finding: Mapped[ImageResult | None] = mapped_column(TypedJson(ImageResult))
    is_flagged: Mapped[bool] = mapped_column(default=False, index=True)


class Thumbnail(Base):
    __tablename__ = "thumbnails"
    image_id: Mapped[int] = mapped_column(ForeignKey("images.id"), primary_key=True)
    webp: Mapped[bytes]
