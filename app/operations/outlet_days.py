"""Article counts per outlet and day, and the warnings derived from them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta

from sqlalchemy import Date, func, select
from sqlalchemy.orm import Session

from app.db.models import (
    IS_PUBLIC,
    Article,
    FeedPoll,
    Outlet,
    Run,
    RunKind,
    SourceState,
    is_published_from,
    is_published_through,
)

DISPLAYED_DAY_COUNT = 14
RECENT_DAYS = 3
"""The current, incomplete day and the two days before it."""
MIN_ARTICLES = 8
"""Minimum sample size for a warning about an outlet."""


@dataclass
class ArticleCounts:
    count: int = 0
    reasons: Counter[str] = field(default_factory=Counter)
    """Counts of unscored articles, by reason."""


@dataclass(frozen=True)
class OutletDays:
    name: str
    cells: list[ArticleCounts]

    def sum_counts(self, days: slice = slice(None)) -> ArticleCounts:
        cells = self.cells[days]
        return ArticleCounts(sum(cell.count for cell in cells), sum((cell.reasons for cell in cells), Counter()))


def list_recent_days(last_day: date) -> list[date]:
    return [last_day - timedelta(days_ago) for days_ago in reversed(range(DISPLAYED_DAY_COUNT))]


def load_outlet_days(session: Session, days: list[date]) -> list[OutletDays]:
    keys = Article.outlet_id, func.date(Article.published, type_=Date), Article.reason
    query = select(*keys, func.count()).where(IS_PUBLIC, is_published_from(days[0]), is_published_through(days[-1]))
    cells: defaultdict[tuple[int, date], ArticleCounts] = defaultdict(ArticleCounts)
    for outlet_id, day, reason, count in session.execute(query.group_by(*keys)):
        cells[outlet_id, day].count += count
        cells[outlet_id, day].reasons.update({reason: count} if reason else {})
    outlets = session.scalars(select(Outlet).where(Outlet.is_collected).order_by(func.lower(Outlet.name)))
    return [OutletDays(outlet.name, [cells[outlet.id, day] for day in days]) for outlet in outlets]


def iter_outlet_warnings(rows: list[OutletDays]) -> Iterator[str]:
    for row in rows:
        baseline, recent = row.sum_counts(slice(-RECENT_DAYS)), row.sum_counts(slice(-RECENT_DAYS, None))
        if baseline.count < MIN_ARTICLES:
            continue
        baseline_rate, recent_rate = (1 - cell.reasons.total() / (cell.count or 1) for cell in (baseline, recent))
        if not recent.count:
            yield f"{row.name} has gone quiet: nothing for {RECENT_DAYS - 1} days, after {baseline.count} articles."
        elif recent.count >= MIN_ARTICLES and recent_rate < baseline_rate / 2:
            [(reason, _)] = recent.reasons.most_common(1)
            yield (
                f"Extraction has collapsed for {row.name}: {recent_rate:.0%} of its recent articles could be scored, "
                f"against {baseline_rate:.0%} before. The commonest reason is {reason.replace('_', ' ')}."
            )


def iter_feed_warnings(session: Session) -> Iterator[str]:
    """Yield a warning for each outlet whose latest poll in the last three runs failed."""
    runs = select(Run.id).where(Run.kind != RunKind.IMPORT).order_by(Run.id.desc()).limit(3)
    polls = select(FeedPoll).where(FeedPoll.run_id.in_(session.scalars(runs).all())).order_by(FeedPoll.run_id)
    for poll in {poll.outlet_id: poll for poll in session.scalars(polls)}.values():
        if poll.state is not SourceState.DONE and poll.outlet.is_collected:
            yield f"The feed of {poll.outlet.name} was not read: {poll.error}"
