"""Thumbnails, and the images that an event's articles share."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.db.models import IS_PUBLIC, SHOWS_IMAGE, Article, Image, Thumbnail
from app.queries.evidence import get_thumbnail_path
from app.schemas.responses import SharedImage
from clustering.images import ImageSignature, group_similar_images
from nlp.words import split_lowercase_words


def find_thumbnail(session: Session, image_id: int) -> bytes | None:
    is_shown = select(Article.id).where(Article.image_id == image_id, IS_PUBLIC, SHOWS_IMAGE).exists()
    return session.scalar(select(Thumbnail.webp).where(Thumbnail.image_id == image_id, is_shown))


def find_shared_images(session: Session, articles: Sequence[Article]) -> list[SharedImage]:
    """Return the images used under more than one headline, by descending article count."""
    articles_by_image = defaultdict(list)
    for article in articles:
        if article.image_id and not article.image_reason:
            articles_by_image[article.image_id].append(article)
    images = session.scalars(select(Image).where(Image.id.in_(articles_by_image)).order_by(Image.id)).all()
    signatures = [ImageSignature(image.fingerprint, image.finding.text if image.finding else "") for image in images]
    shared = []
    for group in group_similar_images(signatures):
        members = [article for index in group for article in articles_by_image[images[index].id]]
        if len({tuple(split_lowercase_words(article.title)) for article in members}) > 1:
            thumbnail = get_thumbnail_path(images[group[0]].id)
            shared.append(SharedImage(thumbnail=thumbnail, article_ids=[article.id for article in members]))
    return sorted(shared, key=lambda image: -len(image.article_ids))
