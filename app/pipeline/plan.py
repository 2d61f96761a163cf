"""The GDELT slots and the time range of feed items that a run covers."""

import logging
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from app.clock import get_midnight
from app.db.models import Run, RunKind, Slot, SourceState
from app.errors import OperatorError
from ingest.sources.slots import SLOT, get_newest_settled_slot, list_slots

FIRST_GDELT_DAY = date(2015, 2, 19)
MAX_CATCH_UP = timedelta(days=30)
FEED_LOOKBACK_DAYS = 2

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Scope:
    kind: RunKind
    days: tuple[date, date] | None = None
    with_images: bool = True


@dataclass(frozen=True)
class Plan:
    slots: list[datetime]
    """Those that are not done, oldest first."""
    has_done_slots: bool
    """Whether earlier runs collected part of this run's time range."""
    feeds_from: datetime
    feeds_until: datetime | None = None


def build_date_scope(first: date, last: date, today: date) -> Scope:
    if first < FIRST_GDELT_DAY:
        raise OperatorError(f"GDELT's files start on {FIRST_GDELT_DAY}; use `slantwise import` for older news")
    if last > today:
        raise OperatorError(f"{last} is in the future (days are in UTC)")
    return Scope(RunKind.DATES, (first, last))


def make_plan(session: Session, scope: Scope, run_id: int, now: datetime) -> Plan:
    """Record the run's slots as due, so that the next run resumes them if this one is killed."""
    recent = get_midnight(now.date() - timedelta(FEED_LOOKBACK_DAYS))
    newest = get_newest_settled_slot(now)
    if scope.kind is RunKind.FEEDS:
        return Plan([], False, recent)
    feeds: tuple[datetime, datetime | None]
    if scope.days:
        first, end = get_midnight(scope.days[0]), get_midnight(scope.days[1]) + timedelta(1)
        retry_from, last, feeds = first, min(end - SLOT, newest), (first, end)
    else:
        first = min(_get_resume_slot(session, newest), newest)
        retry_from, last, feeds = newest - MAX_CATCH_UP, newest, (min(first, recent), None)
        session.get_one(Run, run_id).last_slot = newest
    stored_states = {
        slot.start: slot.state for slot in session.scalars(select(Slot).where(Slot.start.between(retry_from, last)))
    }
    new_slots = [start for start in list_slots(first, last) if start not in stored_states]
    session.add_all(Slot(start=start) for start in new_slots)
    unfinished = [start for start, state in stored_states.items() if state is not SourceState.DONE]
    has_done_slots = any(start >= first and state is SourceState.DONE for start, state in stored_states.items())
    return Plan(sorted(new_slots + unfinished), has_done_slots, *feeds)


def _get_resume_slot(session: Session, newest: datetime) -> datetime:
    horizon = newest - MAX_CATCH_UP
    last_planned = session.scalar(select(func.max(Run.last_slot)))
    if last_planned is None:
        backfilled = session.scalar(select(func.max(Slot.start)).where(Slot.start >= horizon))
        # From midnight, so that a new site has one complete day.
        return min(backfilled or newest, get_midnight(newest.date() - timedelta(1)))
    if last_planned < horizon:
        logger.warning(
            "Catching up on the last %d days only; for the rest, run `slantwise run --date %s --until %s`",
            *(MAX_CATCH_UP.days, last_planned.date(), horizon.date()),
        )
    return max(last_planned + SLOT, horizon)
