"""Articles over time, as shares with their counts and intervals."""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Iterator
from math import sqrt

from sqlalchemy import Date, Select, func, select
from sqlalchemy.orm import Session

from app.db.models import GAP_STATES, IS_PUBLIC, Article, Slot, Tally
from app.queries.conditions import build_article_conditions, build_tally_conditions
from app.queries.paging import ListPaginator
from app.schemas.filters import TrendFilters
from app.schemas.trends import DEFAULT_MIN_SCORE, TrendPoint
from scoring.text.assessment import BAND_EDGES

MAX_EMPTY_PERIODS = 400
"""Maximum consecutive empty periods. A longer gap is truncated to this many points."""


def list_trend(session: Session, filters: TrendFilters, outlet_id: int | None = None) -> ListPaginator[TrendPoint]:
    """`outlet_id` restricts the series to one outlet, in addition to `filters`."""
    points: dict[dt.date, TrendPoint] = {}
    score_sums: defaultdict[dt.date, float] = defaultdict(float)
    for day, model, article_count, score_sum, high_score_count in session.execute(
        _build_tally_query(session, filters, outlet_id)
    ):
        start = _get_period_start(day, filters)
        point = points.get(start) or points.setdefault(start, TrendPoint(date=start))
        point.article_count += article_count
        if model:
            point.scored_count += article_count
            point.count += high_score_count or 0
            point.models = sorted({*point.models, model})
            score_sums[start] += score_sum
    matches = (
        _count_by_period(session, _build_match_query(session, filters, outlet_id), filters)
        if filters.has_content_filter
        else None
    )
    slot_query = select(func.date(Slot.start, type_=Date), func.count())
    missing = _count_by_period(session, slot_query.where(Slot.state.in_(GAP_STATES)), filters)
    series, models = list(_fill_empty_periods(points, filters)), list[str]()
    for point in series:
        point.count = point.count if matches is None else matches[point.date]
        point.out_of = point.scored_count if _requires_score(filters) else point.article_count
        if point.out_of:
            point.share, point.low, point.high = compute_wilson_interval(point.count, point.out_of)
        if point.scored_count:
            point.mean_score = round(score_sums[point.date] / point.scored_count, 4)
            point.model_changed, models = bool(set(point.models) - set(models or point.models[:1])), point.models
        point.missing_slots = missing[point.date]
        point.has_gap = bool(point.missing_slots) or not point.article_count
    return ListPaginator(filters, series, lambda point: (point.date.isoformat(), 0))


def compute_wilson_interval(count: int, out_of: int, z: float = 1.96) -> tuple[float, float, float]:
    """Return the proportion and the lower and upper bounds of its Wilson interval."""
    centre = (count + z**2 / 2) / (out_of + z**2)
    margin = z * sqrt(count * (out_of - count) / out_of + z**2 / 4) / (out_of + z**2)
    return round(count / out_of, 6), round(max(0, centre - margin), 6), round(min(1, centre + margin), 6)


def _build_tally_query(
    session: Session, filters: TrendFilters, outlet_id: int | None
) -> Select[dt.date, str, int, float, int]:
    high_score_count = func.sum(Tally.count).filter(Tally.band > BAND_EDGES.index(DEFAULT_MIN_SCORE))
    query = select(Tally.day, Tally.model, func.sum(Tally.count), func.sum(Tally.score_sum), high_score_count)
    query = query.where(*build_tally_conditions(session, filters)).group_by(Tally.day, Tally.model)
    return query.where(Tally.outlet_id == outlet_id) if outlet_id else query


def _build_match_query(session: Session, filters: TrendFilters, outlet_id: int | None) -> Select[dt.date, int]:
    query = select(func.date(Article.published, type_=Date), func.count())
    query = query.where(IS_PUBLIC, *build_article_conditions(session, filters))
    query = query.where(Article.score.is_not(None)) if _requires_score(filters) else query
    return query.where(Article.outlet_id == outlet_id) if outlet_id else query


def _requires_score(filters: TrendFilters) -> bool:
    return bool(filters.technique) or filters.min_score is not None or not filters.has_content_filter


def _count_by_period(session: Session, counts: Select[dt.date, int], filters: TrendFilters) -> Counter[dt.date]:
    period_counts: Counter[dt.date] = Counter()
    for day, count in session.execute(counts.group_by(counts.selected_columns[0])):
        period_counts[_get_period_start(day, filters)] += count
    return period_counts


def _fill_empty_periods(points: dict[dt.date, TrendPoint], filters: TrendFilters) -> Iterator[TrendPoint]:
    starts = sorted(points)
    stride = dt.timedelta({"day": 1, "week": 7, "month": 31}[filters.interval])
    for start, next_start in zip(starts, [*starts[1:], dt.date.min], strict=False):
        yield points[start]
        empty = start
        for _ in range(MAX_EMPTY_PERIODS):
            if (empty := _get_period_start(empty + stride, filters)) >= next_start:
                break
            yield TrendPoint(date=empty)


def _get_period_start(day: dt.date, filters: TrendFilters) -> dt.date:
    if filters.interval == "week":
        return day - dt.timedelta(day.weekday())
    return day.replace(day=1) if filters.interval == "month" else day
