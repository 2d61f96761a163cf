"""Translates filters into SQL conditions on articles or tallies."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Select, func, select
from sqlalchemy.orm import Session

from app.db.models import (
    SHOWS_IMAGE,
    Article,
    Image,
    Outlet,
    Span,
    Tally,
    Total,
    build_score_sort_key,
    is_published_from,
    is_published_through,
)
from app.queries.search import SearchQuery
from app.schemas.filters import Filters
from ingest.outlets import parse_domain

type Conditions = list[ColumnElement[bool]]


def build_article_conditions(session: Session, filters: Filters, use_index_scan: bool = False) -> Conditions:
    """With `use_index_scan`, subqueries are correlated EXISTS tests per row; otherwise they are IN lists."""
    day_conditions = [is_published_from(filters.first_day)] if filters.first_day else []
    day_conditions += [is_published_through(filters.last_day)] if filters.last_day else []
    conditions = [*_build_category_conditions(session, filters, Article), *day_conditions]
    if filters.min_score is not None:
        conditions.append(build_score_sort_key(Article.score, descending=True) >= filters.min_score)
    if filters.q:
        conditions.append(
            _build_membership_condition(
                SearchQuery.parse(filters.q).select_article_ids(session), day_conditions, use_index_scan
            )
        )
    if filters.technique:
        conditions.append(
            _build_membership_condition(
                select(Span.article_id).where(*build_technique_conditions(filters)), day_conditions, use_index_scan
            )
        )
    if filters.flagged_image:
        conditions.append(SHOWS_IMAGE & Article.image_id.in_(select(Image.id).where(Image.is_flagged)))
    return conditions


def build_technique_conditions(filters: Filters) -> Conditions:
    if not filters.technique:
        return []
    return [Span.technique == filters.technique, *([] if filters.guesses else [Span.is_named.is_(True)])]


def build_tally_conditions(session: Session, filters: Filters) -> Conditions:
    """Ignore the content filters, which tallies cannot evaluate."""
    conditions = [Tally.count > 0, *_build_category_conditions(session, filters, Tally)]
    if filters.first_day:
        conditions.append(Tally.day >= filters.first_day)
    if filters.last_day:
        conditions.append(Tally.day <= filters.last_day)
    return conditions


def get_stored_total(session: Session, *names: str) -> int:
    return session.scalar(select(func.sum(Total.count)).where(Total.name.in_(names))) or 0


def find_outlets(session: Session, names: Sequence[str]) -> list[Outlet]:
    normalized_names = {name.strip().casefold() for name in names}
    domains = set(map(parse_domain, normalized_names))
    outlets = session.scalars(select(Outlet).order_by(Outlet.name))
    return [
        row
        for row in outlets
        if normalized_names & {row.name.casefold(), *list_outlet_groups(row)} or domains & {*row.domains}
    ]


def find_outlet_ids(session: Session, names: Sequence[str]) -> list[int]:
    return [outlet.id for outlet in find_outlets(session, names)]


def list_outlet_groups(outlet: Outlet) -> list[str]:
    values = [("ownership", outlet.ownership), ("country", outlet.country), *(("tag", tag) for tag in outlet.tags)]
    return [f"{name}:{value.casefold()}" for name, value in values if value]


def _build_membership_condition(
    article_ids: Select[int], day_conditions: Conditions, use_index_scan: bool
) -> ColumnElement[bool]:
    id_column = article_ids.selected_columns[0]
    if use_index_scan:
        return article_ids.where(id_column == Article.id).correlate(Article).exists()
    if day_conditions:
        # Ids correlate with time, so an id range skips other days' matches. `+ 0` forces the date index.
        first, last = (
            select(aggregate(Article.id + 0)).where(*day_conditions).correlate(None)
            for aggregate in (func.min, func.max)
        )
        article_ids = article_ids.where(id_column.between(first.scalar_subquery(), last.scalar_subquery()))
    return Article.id.in_(article_ids)


def _build_category_conditions(session: Session, filters: Filters, table: type[Article] | type[Tally]) -> Conditions:
    conditions: Conditions = []
    if filters.outlet:
        conditions.append(table.outlet_id.in_(find_outlet_ids(session, filters.outlet)))
    if filters.kind:
        conditions.append(table.kind == filters.kind.value)
    if filters.leisure is not None:
        conditions.append(table.is_leisure == filters.leisure)
    return conditions
