"""Collection status, which lets pages distinguish missing data from a day with little news."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from app.clock import get_midnight
from app.db.models import (
    GAP_STATES,
    IS_PUBLIC,
    Article,
    FeedPoll,
    Pause,
    Run,
    RunKind,
    RunState,
    Slot,
    SourceState,
    Tally,
)

HEARTBEAT_TIMEOUT = timedelta(seconds=90)
"""A run with no heartbeat for this long counts as dead, regardless of its `state`."""


@dataclass(frozen=True)
class DayCoverage:
    article_count: int
    outlet_count: int
    slots_done: int
    gaps: list[Slot]
    failed_feeds: list[FeedPoll]
    """From the last run that polled feeds for this day."""


def find_active_run(session: Session, now: datetime) -> Run | None:
    run = session.scalar(select(Run).order_by(Run.id.desc()).limit(1))
    return run if run and run.state is RunState.RUNNING and now - run.alive_at < HEARTBEAT_TIMEOUT else None


def get_pause_time(session: Session) -> datetime | None:
    return session.scalar(select(Pause.since).limit(1))


def find_last_collection(session: Session) -> Run | None:
    """Return the latest run that attempted to read GDELT."""
    runs = select(Run).where(Run.kind.in_([RunKind.DUE, RunKind.DATES]))
    return session.scalar(runs.order_by(Run.id.desc()).limit(1))


def get_newest_article_day(session: Session) -> date | None:
    newest = session.scalar(select(Article.published).where(IS_PUBLIC).order_by(Article.published.desc()).limit(1))
    return newest.date() if newest else None


def get_day_coverage(session: Session, day: date) -> DayCoverage:
    start, end = get_midnight(day), get_midnight(day + timedelta(1))
    counts = select(func.coalesce(func.sum(Tally.count), 0), func.count(Tally.outlet_id.distinct()))
    articles, outlets = session.execute(counts.where(Tally.day == day, Tally.count > 0)).one()
    slots = session.scalars(select(Slot).where(Slot.start >= start, Slot.start < end).order_by(Slot.start)).all()
    gaps = [slot for slot in slots if slot.state in GAP_STATES]
    polled = select(func.max(FeedPoll.run_id)).join(Run).where(Run.started_at.between(start, end + timedelta(1)))
    failed = select(FeedPoll).where(FeedPoll.run_id == polled.scalar_subquery(), FeedPoll.state != SourceState.DONE)
    done = sum(slot.state is SourceState.DONE for slot in slots)
    return DayCoverage(articles, outlets, done, gaps, list(session.scalars(failed)))
