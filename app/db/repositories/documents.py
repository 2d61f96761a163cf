"""Converts between an `nlp.Document` and its rows."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from app.db.models import AttributionRecord, DocumentRecord, EntityRecord
from nlp.document import Attribution, Document, Entity
from nlp.paragraphs import Extent


def store_documents(session: Session, documents: Mapping[str, Document]) -> None:
    """Store `documents` by content hash, replacing those of any earlier version."""
    session.execute(delete(DocumentRecord).where(DocumentRecord.content_hash.in_(documents)))
    records = [
        DocumentRecord(
            content_hash=key, version=document.version, annotations=replace(document, entities=(), attributions=())
        )
        for key, document in documents.items()
    ]
    session.add_all(records)
    session.flush()
    by_id = {record.id: documents[record.content_hash] for record in records}
    entity_rows = [
        {"document_id": document_id, **_build_entity_row(entity)}
        for document_id, document in by_id.items()
        for entity in document.entities
    ]
    attribution_rows = [
        {"document_id": document_id, **_build_attribution_row(attribution)}
        for document_id, document in by_id.items()
        for attribution in document.attributions
    ]
    for model, rows in ((EntityRecord, entity_rows), (AttributionRecord, attribution_rows)):
        if rows:
            session.connection().execute(insert(model), rows)


def load_documents(session: Session, content_hashes: Collection[str], version: str) -> dict[str, Document]:
    """Return the stored documents of `version`, by content hash."""
    query = select(DocumentRecord).where(
        DocumentRecord.content_hash.in_(content_hashes), DocumentRecord.version == version
    )
    records = {record.id: record for record in session.scalars(query)}
    entities, attributions = defaultdict(list), defaultdict(list)
    for entity in session.scalars(
        select(EntityRecord).where(EntityRecord.document_id.in_(records)).order_by(EntityRecord.start)
    ):
        entities[entity.document_id].append(
            Entity(entity.start, entity.stop, entity.name, entity.type, entity.sentiment)
        )
    for row in session.scalars(
        select(AttributionRecord).where(AttributionRecord.document_id.in_(records)).order_by(AttributionRecord.start)
    ):
        source = (
            None if row.source_start is None or row.source_stop is None else Extent(row.source_start, row.source_stop)
        )
        attributions[row.document_id].append(Attribution(row.start, row.stop, row.is_direct, source, row.speaker))
    return {
        record.content_hash: replace(
            record.annotations, entities=tuple(entities[key]), attributions=tuple(attributions[key])
        )
        for key, record in records.items()
    }


def _build_entity_row(entity: Entity) -> dict[str, object]:
    return {
        "start": entity.start,
        "stop": entity.end,
        "name": entity.name,
        "type": entity.type,
        "sentiment": entity.sentiment,
    }


def _build_attribution_row(attribution: Attribution) -> dict[str, object]:
    source_start, source_stop = attribution.source or (None, None)
    return {
        "start": attribution.start,
        "stop": attribution.end,
        "is_direct": attribution.is_direct,
        "source_start": source_start,
        "source_stop": source_stop,
        "speaker": attribution.speaker,
    }
