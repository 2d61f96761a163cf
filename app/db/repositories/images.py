"""Stores lead images, and attaches them to articles."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from app.db.models import Article, Image, Thumbnail
from app.workers.functions import ProcessedImage
from ingest.reasons import ImageReason, Reason
from scoring.images.result import get_image_model_version

MIN_PLACEHOLDER_STORIES = 4
"""An image that one outlet uses for this many unrelated stories is its logo or a placeholder."""


def find_image(session: Session, digest: str) -> Image | None:
    return session.scalar(select(Image).where(Image.digest == digest))


def store_image(session: Session, digest: str, processed: ProcessedImage, now: datetime) -> Image:
    if not (image := find_image(session, digest)):
        image = Image(digest=digest, fetched_at=now, fingerprint=processed.fingerprint)
        session.add(image)
        session.flush()
        session.add(Thumbnail(image_id=image.id, webp=processed.thumbnail))
    if processed.finding:
        image.finding, image.model = processed.finding, get_image_model_version()
        image.is_flagged = bool(processed.finding.techniques)
    return image


def attach_image(session: Session, article_ids: Sequence[int], image_id: int) -> None:
    session.execute(update(Article).where(Article.id.in_(article_ids)).values(image_id=image_id, image_reason=None))
    story = func.coalesce(Article.event_id, -func.coalesce(Article.copy_of_id, Article.id))
    outlets = select(Article.outlet_id).where(Article.image_id == image_id).group_by(Article.outlet_id)
    if outlet_ids := session.scalars(outlets.having(func.count(story.distinct()) >= MIN_PLACEHOLDER_STORIES)).all():
        placeholders = update(Article).where(Article.image_id == image_id, Article.outlet_id.in_(outlet_ids))
        session.execute(placeholders.where(Article.image_reason.is_(None)).values(image_reason=ImageReason.STANDING))


def set_image_reason(session: Session, article_ids: Sequence[int], reason: Reason | ImageReason) -> None:
    """A failed download never replaces a stored image."""
    without_image = update(Article).where(Article.id.in_(article_ids), Article.image_id.is_(None))
    session.execute(without_image.values(image_reason=reason))
