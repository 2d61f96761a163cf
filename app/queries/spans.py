"""Queries for flagged spans, each with its containing sentence."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from app.db.models import Article, Outlet, Revision, Span
from app.queries.articles import build_article_sort_key
from app.queries.conditions import Conditions, build_article_conditions, build_technique_conditions, get_stored_total
from app.queries.paging import QueryPaginator
from app.schemas.filters import SpanFilters
from app.schemas.spans import QuotableSpan
from nlp.document import Voice


def list_spans(session: Session, filters: SpanFilters, full_text: bool) -> QueryPaginator[QuotableSpan]:
    """`q` and the other article filters apply to the span's article."""
    span_conditions: Conditions = build_technique_conditions(filters)
    if filters.voice:
        span_conditions.append(Span.voice == filters.voice)
    if filters.quoted is not None:
        span_conditions.append((Span.voice == Voice.QUOTED) if filters.quoted else (Span.voice != Voice.QUOTED))
    visible = [] if full_text else [Span.is_public.is_(True)]
    article_filters, by_confidence = filters.copy_with_updates(technique=None), filters.sort == "-confidence"

    def build_query(use_index_scan: bool) -> Select[int]:
        articles_first = not by_confidence if use_index_scan else article_filters.is_filtered
        # `+ 0` disables the primary key lookup on Article, which forces the join order.
        joined = select(Span.id).join(Article, Span.article_id == (Article.id + 0 if articles_first else Article.id))
        return joined.where(
            *span_conditions, *visible, *build_article_conditions(session, article_filters, use_index_scan)
        )

    def get_fast_total() -> int | None:
        if article_filters.is_filtered:
            return None
        if span_conditions:
            return session.scalar(select(func.count()).select_from(Span).where(*span_conditions, *visible))
        if full_text:
            return get_stored_total(session, "public spans", "other spans")
        return get_stored_total(session, "public spans")

    def build_items(rows: Sequence[Any]) -> list[QuotableSpan]:
        return _load_span_items(session, [row[0] for row in rows], filters.guesses)

    key = Span.confidence if by_confidence else build_article_sort_key(filters)
    return QueryPaginator(session, filters, build_query, key, Span.id, build_items, get_fast_total)


def find_top_spans(session: Session, article_ids: Sequence[int]) -> dict[int, QuotableSpan]:
    """Return each article's highest-confidence public span in the outlet's own voice, keyed by article id."""
    spans = select(Span.article_id, Span.id).where(Span.article_id.in_(article_ids), Span.is_public)
    top_span_ids = dict(session.execute(spans.where(Span.voice == Voice.OWN).order_by(Span.confidence)).all())
    return {
        span.article_id: span for span in _load_span_items(session, list(top_span_ids.values()), with_guesses=False)
    }


def _load_span_items(session: Session, span_ids: list[int], with_guesses: bool) -> list[QuotableSpan]:
    sentence = func.substr(Revision.text, Span.sentence_start + 1, Span.sentence_stop - Span.sentence_start)
    article_columns = Article.url, Article.title, Article.published, Article.score, Article.event_id
    labeled_columns = sentence.label("sentence"), Outlet.name.label("outlet"), Article.score_model.label("model")
    query = (
        select(*Span.__table__.columns, *labeled_columns, *article_columns).select_from(Span).join(Article).join(Outlet)
    )
    query = query.join(Article.revisions).where(Span.id.in_(span_ids), Revision.is_current)
    items = {}
    for row in session.execute(query):
        items[row.id] = QuotableSpan.model_validate(
            {
                **row._mapping,
                "end": row.stop,
                "text": row.sentence[row.start - row.sentence_start : row.stop - row.sentence_start],
                "technique": row.technique if row.is_named or with_guesses else None,
                "quoted": row.voice is Voice.QUOTED,
            }
        )
    return [items[span_id] for span_id in span_ids]
