"""Outlets, and how each one's scores compare with other outlets' on the same events."""

from math import sqrt
from statistics import fmean, stdev

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from app.db.models import IS_PUBLIC, Article, Kind, Outlet, Tally, Total
from app.queries.conditions import build_article_conditions, build_tally_conditions, find_outlets, list_outlet_groups
from app.queries.paging import ListPaginator
from app.schemas.filters import ArticleFilters, Filters, OutletFilters, ProfileFilters
from app.schemas.outlets import OutletItem, OutletProfile, PeerComparison
from scoring.text.assessment import BANDS

MIN_SHARED_EVENTS = 20
MIN_NOTABLE_DIFFERENCE = 0.02


def list_outlets(session: Session, filters: OutletFilters) -> ListPaginator[OutletItem]:
    """Article filters restrict the counts. Content filters also exclude outlets with no match."""
    rows = find_outlets(session, filters.outlet) if filters.outlet else session.scalars(select(Outlet)).all()
    counts = count_articles_by_outlet(session, filters)
    items = [
        _build_outlet_item(row, counts.get(row.id, 0))
        for row in rows
        if row.id in counts or not filters.has_content_filter
    ]
    if filters.sort == "name":
        return ListPaginator(filters, items, lambda item: (item.name.casefold()[:30], item.id))
    return ListPaginator(filters, items, lambda item: (f"{item.article_count:012}", item.id))


def count_articles_by_outlet(session: Session, filters: Filters) -> dict[int, int]:
    """Return the count of matching articles, keyed by outlet id."""
    query: Select[int, int] = select(Total.outlet_id, Total.count).where(Total.name == "articles")
    if filters.has_content_filter:
        query = select(Article.outlet_id, func.count()).where(IS_PUBLIC, *build_article_conditions(session, filters))
        query = query.group_by(Article.outlet_id)
    elif filters.copy_with_updates(outlet=[]).is_filtered:
        query = select(Tally.outlet_id, func.sum(Tally.count)).where(*build_tally_conditions(session, filters))
        query = query.group_by(Tally.outlet_id)
    return dict(session.execute(query).all())


def list_outlet_choices(session: Session) -> tuple[list[str], list[str]]:
    """Return the group names and outlet names that the `outlet` filter accepts."""
    rows = session.scalars(select(Outlet)).all()
    groups = {group for row in rows for group in list_outlet_groups(row)}
    group_names = sorted(groups, key=lambda name: (name.startswith("country"), name))
    return group_names, sorted({row.name for row in rows}, key=str.casefold)


def find_profile(session: Session, outlet_id: int, filters: ProfileFilters) -> OutletProfile | None:
    if not (outlet := session.get(Outlet, outlet_id)):
        return None
    period = ArticleFilters().copy_with_updates(since=filters.since, to=filters.to)
    tallies = select(Tally.kind, Tally.band, func.sum(Tally.count)).group_by(Tally.kind, Tally.band)
    counts = session.execute(
        tallies.where(Tally.outlet_id == outlet_id, *build_tally_conditions(session, period))
    ).all()
    band_counts = [(band, count) for kind, band, count in counts if filters.kind in (kind, "all")]
    return OutletProfile(
        **dict(_build_outlet_item(outlet, sum(count for _, _, count in counts))),
        kind=filters.kind,
        kind_counts={
            target_kind: sum(count for kind, _, count in counts if kind == target_kind) for target_kind in Kind
        },
        band_counts={
            name: sum(count for band, count in band_counts if band == index) for index, name in enumerate(BANDS)
        },
        peers=_compare_with_peers(
            session, outlet_id, period.copy_with_updates(kind=None if filters.kind == "all" else filters.kind)
        ),
    )


def _compare_with_peers(session: Session, outlet_id: int, filters: Filters) -> PeerComparison:
    comparable = Article.event_id.is_not(None), Article.score.is_not(None), Article.peer_score.is_not(None)
    query = select(func.avg(Article.score), func.avg(Article.peer_score)).group_by(Article.event_id)
    pairs = session.execute(
        query.where(Article.outlet_id == outlet_id, IS_PUBLIC, *comparable, *build_article_conditions(session, filters))
    ).all()
    if len(pairs) < MIN_SHARED_EVENTS:
        return PeerComparison(event_count=len(pairs), verdict="too_few")
    differences = [score - peer_score for score, peer_score in pairs]
    mean_difference = fmean(differences)
    margin = _compute_confidence_margin(differences)
    is_notable = abs(mean_difference) > max(margin, MIN_NOTABLE_DIFFERENCE)
    return PeerComparison(
        event_count=len(pairs),
        verdict="alike" if not is_notable else "more_loaded" if mean_difference > 0 else "plainer",
        mean_score=round(fmean(score for score, _ in pairs), 4),
        peer_mean_score=round(fmean(peer_score for _, peer_score in pairs), 4),
        difference=round(mean_difference, 4),
        low=round(mean_difference - margin, 4),
        high=round(mean_difference + margin, 4),
    )


def _compute_confidence_margin(values: list[float]) -> float:
    """Return the half-width of the 95% Student's t interval for the mean of `values`."""
    # Deferred, so that the server starts without loading scipy and numpy.
    from scipy.special import stdtrit

    return float(stdtrit(len(values) - 1, 0.975)) * stdev(values) / sqrt(len(values))


def _build_outlet_item(outlet: Outlet, article_count: int) -> OutletItem:
    fields = {name: getattr(outlet, name) for name in OutletItem.model_fields.keys() - {"article_count"}}
    return OutletItem(**fields, article_count=article_count)
