"""Stores what lists filter by and an assessment determines: an article's spans and categories."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session, selectinload

from app.db.models import IS_CURRENT_REVISION, IS_CURRENT_SCORE, Article, Revision, Score, Span, StageName
from app.db.repositories.tasks import enqueue_tasks
from app.excerpt_policy import select_public_indexes
from ingest.extraction.credits import find_agency_by_name
from ingest.extraction.genre import is_leisure_section
from nlp.paragraphs import Extent
from scoring.text.assessment import Assessment


def index_articles(session: Session, article_ids: Sequence[int]) -> None:
    """Index the stored scores of the public ones among `article_ids`, and queue their events' summaries."""
    query = select(Article, Revision.text, Score.assessment).join(Revision, IS_CURRENT_REVISION)
    query = query.outerjoin(Score, IS_CURRENT_SCORE).where(Article.id.in_(article_ids))
    rows = session.execute(query.options(selectinload(Article.outlet))).all()
    span_rows: list[dict[str, object]] = []
    for article, text, stored in rows:
        assessment = stored or Assessment()
        article.is_leisure = assessment.is_leisure or is_leisure_section(article.section)
        article.is_agency_copy = article.agency not in (None, find_agency_by_name(article.outlet.name))
        span_rows += _build_span_rows(article.id, text, assessment)
    session.execute(delete(Span).where(Span.article_id.in_(article_ids)))
    if span_rows:
        session.execute(insert(Span), span_rows)
    enqueue_tasks(session, (article.event_id for article, *_ in rows), StageName.SUMMARIZE)


def _build_span_rows(article_id: int, text: str, assessment: Assessment) -> Iterator[dict[str, object]]:
    public_indexes = set(select_public_indexes(text, assessment))
    for index, spans in groupby(assessment.spans, lambda span: assessment.get_sentence_index(span.start)):
        sentence, kept = assessment.sentences[index], list[Extent]()
        for span in sorted(spans, key=lambda span: (span.is_named, span.confidence), reverse=True):
            if not any(other.overlap(Extent(span.start, span.end)) for other in kept):
                kept.append(Extent(span.start, span.end))
                yield {
                    "article_id": article_id,
                    "start": span.start,
                    "stop": span.end,
                    "sentence_start": sentence.start,
                    "sentence_stop": sentence.end,
                    "technique": span.technique,
                    "is_named": span.is_named,
                    "confidence": span.confidence,
                    "voice": span.voice,
                    "speaker": span.speaker,
                    "is_public": index in public_indexes,
                }
