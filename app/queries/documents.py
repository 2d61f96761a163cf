"""Queries over an article's stored entities and attributions."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from app.db.models import AttributionRecord, DocumentRecord, EntityRecord
from app.excerpt_policy import is_fragment
from app.schemas.responses import PUBLIC_ENTITY_TYPES, EntityItem


def list_speakers(session: Session, content_hash: str) -> list[str]:
    """Return the named speakers, in order of their first attribution."""
    query = select(AttributionRecord.speaker).join(DocumentRecord).where(DocumentRecord.content_hash == content_hash)
    names = session.scalars(query.group_by(AttributionRecord.speaker).order_by(func.min(AttributionRecord.start)))
    return [name for name in names if name and is_fragment(name)]


def list_entities(session: Session, content_hash: str) -> list[EntityItem]:
    """Return each person, organisation and country once, the most mentioned first."""
    key = EntityRecord.name, EntityRecord.type
    query = select(*key, func.count(), func.avg(EntityRecord.sentiment)).join(DocumentRecord).group_by(*key)
    query = query.where(DocumentRecord.content_hash == content_hash, EntityRecord.type.in_(PUBLIC_ENTITY_TYPES))
    return [
        EntityItem(name=name, type=entity_type, mention_count=count, sentiment=round(sentiment, 2))
        for name, entity_type, count, sentiment in session.execute(
            query.order_by(func.count().desc(), func.min(EntityRecord.start))
        )
        if is_fragment(name)
    ]
