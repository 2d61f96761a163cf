"""Article queries."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, func, select
from sqlalchemy.orm import Session, joinedload

from app.db.models import (
    IS_CURRENT_SCORE,
    IS_PUBLIC,
    Article,
    ArticleState,
    Kind,
    Revision,
    Score,
    Span,
    Tally,
    build_score_sort_key,
)
from app.db.repositories.revisions import hash_text
from app.queries.conditions import (
    build_article_conditions,
    build_tally_conditions,
    build_technique_conditions,
    get_stored_total,
)
from app.queries.differences import diff_revisions
from app.queries.documents import list_entities, list_speakers
from app.queries.evidence import build_evidence, build_lead_image_item
from app.queries.excerpt import get_public_extents
from app.queries.paging import QueryPaginator
from app.queries.search import SearchQuery
from app.schemas.filters import ArticleFilters, Filters
from app.schemas.responses import ArticleDetail, ArticleItem, FetchItem, VersionItem
from ingest.article import Genre
from scoring.text.assessment import Assessment, get_band_name

PUBLIC_ARTICLES = select(Article).where(IS_PUBLIC).options(joinedload(Article.outlet, innerjoin=True))
EMPTY_TEXT_HASH = hash_text("")


class TakenDownError(LookupError):
    def __init__(self, note: str | None) -> None:
        super().__init__(f"This article was taken down. {note or ''}".strip())


class ScoredRevision(NamedTuple):
    title: str
    text: str
    assessment: Assessment


def list_articles(session: Session, filters: ArticleFilters, full_text: bool) -> QueryPaginator[ArticleItem]:
    def build_items(rows: Sequence[Any]) -> list[ArticleItem]:
        items = [build_article_item(row[0]) for row in rows]
        if filters.q:
            _add_snippets(session, items, SearchQuery.parse(filters.q), full_text)
        return items

    def build_query(use_index_scan: bool) -> Select[Article]:
        return PUBLIC_ARTICLES.where(*build_article_conditions(session, filters, use_index_scan))

    return QueryPaginator(
        session,
        filters,
        build_query,
        build_article_sort_key(filters),
        Article.id,
        build_items,
        lambda: _get_fast_total(session, filters),
    )


def find_earliest_article(articles: QueryPaginator[ArticleItem]) -> ArticleItem | None:
    return articles.find_minimum(Article.published)


def build_article_sort_key(filters: Filters) -> Any:
    by_score = filters.sort.endswith("score")
    return build_score_sort_key(Article.score, filters.is_descending) if by_score else Article.published


def resolve_article(session: Session, article_id: int) -> Article | None:
    """Follow `merged_into_id` from a duplicate to its canonical article."""
    article = session.get(Article, article_id)
    while article and article.merged_into_id:
        article = session.get(Article, article.merged_into_id)
    return article


def find_public_article(session: Session, article_id: int) -> Article | None:
    """Return the canonical article if it is public. Raise TakenDownError if it was taken down."""
    article = resolve_article(session, article_id)
    if article and article.state is ArticleState.TAKEN_DOWN:
        raise TakenDownError(article.correction)
    return article if article and article.is_public else None


def find_article(session: Session, article_id: int, full_text: bool) -> ArticleDetail | None:
    if not (article := find_public_article(session, article_id)):
        return None
    copies_query = PUBLIC_ARTICLES.where(build_copy_group_condition(article), Article.id != article.id)
    copies = session.scalars(copies_query.order_by(Article.published, Article.id)).all()
    original = next((copy for copy in copies if copy.id == article.copy_of_id), None)
    revision = article.revisions[-1]
    current = ScoredRevision(article.title, revision.text, revision.get_assessment(article.score_model))
    return ArticleDetail(
        **dict(build_article_item(article)),
        **dict(build_evidence(*current, full_text)),
        image=build_lead_image_item(article),
        difference=original
        and diff_revisions(current, load_current_revisions(session, [original.id])[original.id], full_text),
        copies=list(map(build_article_item, copies)),
        versions=[
            VersionItem.model_validate(revision, from_attributes=True)
            for revision in article.revisions
            if revision.text_hash != EMPTY_TEXT_HASH or not current.text
        ],
        speakers=list_speakers(session, revision.content_hash),
        entities=list_entities(session, revision.content_hash),
        fetches=[FetchItem.model_validate(fetch, from_attributes=True) for fetch in article.fetches],
    )


def build_copy_group_condition(article: Article) -> ColumnElement[bool]:
    original_id = article.copy_of_id or article.id
    return (Article.id == original_id) | (Article.copy_of_id == original_id)


def load_current_revisions(session: Session, article_ids: Sequence[int]) -> dict[int, ScoredRevision]:
    """Return the current revision of each article, keyed by article id."""
    query = select(Article.id, Article.title, Revision.text, Score.assessment).join(Article.revisions)
    query = query.outerjoin(Score, IS_CURRENT_SCORE)
    rows = session.execute(query.where(Article.id.in_(article_ids), Revision.is_current))
    return {row_id: ScoredRevision(title, text, assessment or Assessment()) for row_id, title, text, assessment in rows}


def build_article_item(article: Article) -> ArticleItem:
    outlet = article.outlet.name
    return ArticleItem(
        id=article.id,
        url=article.url,
        outlet=outlet,
        outlet_id=article.outlet_id,
        title=article.title,
        published=article.published,
        is_dated=article.is_dated,
        score=article.score,
        band=get_band_name(article.score),
        reason=article.reason or ("not_yet_scored" if article.score is None else None),
        model=None if article.score is None else article.score_model,
        text_hash=article.text_hash,
        event_id=article.event_id,
        copy_of=article.copy_of_id,
        byline=article.byline,
        agency=article.agency,
        credit=f"{article.agency}, via {outlet}" if article.is_agency_copy else outlet,
        section=article.section,
        genre=Genre.OPINION if article.kind is Kind.OPINION else article.genre,
        text_genre=article.text_genre,
        kind=article.kind,
        is_leisure=article.is_leisure,
        imported_id=article.imported_id,
        correction=article.correction,
        corrected_at=article.corrected_at,
    )


def _get_fast_total(session: Session, filters: ArticleFilters) -> int | None:
    if not filters.is_filtered:
        return get_stored_total(session, "articles")
    if not filters.has_content_filter:
        return session.scalar(select(func.sum(Tally.count)).where(*build_tally_conditions(session, filters))) or 0
    if filters.q and not filters.copy_with_updates(q=None).is_filtered:
        return session.scalar(
            SearchQuery.parse(filters.q)
            .select_article_ids(session)
            .with_only_columns(func.count(), maintain_column_froms=True)
        )
    if filters.technique and not filters.copy_with_updates(technique=None).is_filtered:
        return session.scalar(
            select(func.count(Span.article_id.distinct())).where(*build_technique_conditions(filters))
        )
    return None


def _add_snippets(session: Session, items: list[ArticleItem], search: SearchQuery, full_text: bool) -> None:
    revisions = load_current_revisions(session, [item.id for item in items])
    for item in items:
        _, text, assessment = revisions[item.id]
        sentences = (extent.of(text) for extent in get_public_extents(text, assessment, full_text))
        item.snippet = next(filter(search.find_matches, sentences), None)
