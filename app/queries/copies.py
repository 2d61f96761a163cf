"""Lists the articles that share a text, each with its diff against the earliest."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy.orm import Session

from app.db.models import Article
from app.queries.articles import (
    PUBLIC_ARTICLES,
    build_article_item,
    build_article_sort_key,
    build_copy_group_condition,
    find_public_article,
    load_current_revisions,
)
from app.queries.conditions import build_article_conditions
from app.queries.differences import diff_revisions
from app.queries.paging import QueryPaginator
from app.schemas.copies import CopyItem
from app.schemas.filters import CopyFilters


def list_copies(
    session: Session, article_id: int, filters: CopyFilters, full_text: bool
) -> QueryPaginator[CopyItem] | None:
    if not (article := find_public_article(session, article_id)):
        return None
    group_query = PUBLIC_ARTICLES.where(build_copy_group_condition(article))
    earliest = min(session.scalars(group_query), key=lambda row: (row.copy_of_id is not None, row.published, row.id))

    def build_items(rows: Sequence[Any]) -> list[CopyItem]:
        revisions = load_current_revisions(session, [earliest.id, *(row[0].id for row in rows)])
        return [
            CopyItem(
                **dict(build_article_item(copy)),
                difference=None
                if copy is earliest
                else diff_revisions(revisions[copy.id], revisions[earliest.id], full_text),
            )
            for copy, *_ in rows
        ]

    query = group_query.where(*build_article_conditions(session, filters))
    return QueryPaginator(session, filters, lambda _: query, build_article_sort_key(filters), Article.id, build_items)
