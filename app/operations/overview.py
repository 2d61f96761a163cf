"""The status that the dashboard, its API route and the metrics report."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session, selectinload

from app.db.models import (
    GAP_STATES,
    IS_PUBLIC,
    Article,
    Run,
    RunKind,
    RunState,
    Slot,
    SourceState,
    StageName,
    StageRecord,
    Task,
    is_outdated,
)
from app.db.repositories.tasks import HAS_FAILED, select_pending
from app.operations.health import Job, JobState, get_job_states
from app.operations.outlet_days import (
    OutletDays,
    iter_feed_warnings,
    iter_outlet_warnings,
    list_recent_days,
    load_outlet_days,
)
from app.pipeline.plan import MAX_CATCH_UP
from app.queries.collection import get_newest_article_day, get_pause_time
from app.queries.conditions import get_stored_total
from app.queries.paging import QueryPaginator
from app.schemas.filters import Paging
from app.settings import Settings
from app.workers.functions import IMAGES_EXTRA_MISSING
from scoring.images.result import SCORING_IS_OFF, is_installed
from scoring.manifest import get_model_version

USUAL_MISSING_SLOTS = 3


class StageItem(BaseModel):
    name: str
    started_at: datetime
    finished_at: datetime | None
    total: int | None = Field(description="The number of tasks, or for `discover` of sources.")
    done: int
    counts: dict[str, int] = Field(description="Their outcomes.")
    errors: list[str]


class RunItem(BaseModel):
    id: int
    kind: RunKind
    state: RunState
    started_at: datetime
    alive_at: datetime
    finished_at: datetime | None
    error: str | None
    stages: list[StageItem]


class RunFilters(Paging):
    sort: Literal["-id"] = "-id"


class SlotItem(BaseModel):
    start: datetime
    state: SourceState
    error: str | None


class Status(BaseModel):
    needs_attention: bool = Field(description="Whether a job is late, hung or failed.")
    jobs: list[Job]
    paused_since: datetime | None
    warnings: list[str]
    image_scoring: str = Field(description='"on", or why it is off.')
    backlog: dict[str, int] = Field(description="Articles that wait for each stage.")
    missing_slots: list[SlotItem] = Field(description="GDELT's, in the last 30 days.")
    article_count: int
    event_count: int


def list_runs(session: Session, filters: RunFilters) -> QueryPaginator[RunItem]:
    query = select(Run).options(selectinload(Run.stages))
    return QueryPaginator(
        session,
        filters,
        lambda _: query,
        Run.id,
        Run.id,
        lambda rows: [RunItem.model_validate(row[0], from_attributes=True) for row in rows],
    )


def build_overview(session: Session, settings: Settings, now: datetime) -> tuple[Status, list[date], list[OutletDays]]:
    """Return the status, and the grid of outlets by day behind its warnings."""
    # Up to the newest article: if all collection stops, the jobs report it, rather than every outlet.
    days = list_recent_days(min(get_newest_article_day(session) or now.date(), now.date()))
    grid, jobs = load_outlet_days(session, days), get_job_states(session, settings.schedule, now)
    gaps = select(Slot).where(Slot.state.in_(GAP_STATES), Slot.start > now - MAX_CATCH_UP)
    missing = [
        SlotItem.model_validate(slot, from_attributes=True) for slot in session.scalars(gaps.order_by(Slot.start))
    ]
    status = Status(
        needs_attention=any(job.state in (JobState.LATE, JobState.HUNG, JobState.FAILED) for job in jobs),
        jobs=jobs,
        paused_since=get_pause_time(session),
        warnings=[
            *_iter_slot_warnings(missing, now),
            *iter_outlet_warnings(grid),
            *iter_feed_warnings(session),
            *_iter_task_warnings(session),
        ],
        image_scoring=_describe_image_scoring(session, settings),
        backlog=_count_backlog(session),
        missing_slots=missing,
        article_count=get_stored_total(session, "articles"),
        event_count=get_stored_total(session, "events"),
    )
    return status, days, grid


def _iter_slot_warnings(missing: list[SlotItem], now: datetime) -> Iterator[str]:
    """While the feeds respond, a run succeeds even if GDELT is unreachable."""
    recent = [slot for slot in missing if now - slot.start < timedelta(2)]
    if len(recent) > USUAL_MISSING_SLOTS:
        yield f"We lack {len(recent)} of GDELT's quarter hours from the last two days. The newest: {recent[-1].error}"


def _count_backlog(session: Session) -> dict[str, int]:
    conditions: dict[str, ColumnElement[bool]] = {"fetch": Article.id.in_(select_pending(StageName.FETCH))}
    for stage in (StageName.COPIES, StageName.SCORE, StageName.EMBED, StageName.CLUSTER, StageName.IMAGES):
        conditions[stage.value] = IS_PUBLIC & Article.id.in_(select_pending(stage))
    conditions["rescore"] = IS_PUBLIC & is_outdated(Article.score_model, get_model_version())
    count = select(func.count(Article.id))
    return {name: session.scalar(count.where(condition)) or 0 for name, condition in conditions.items()}


def _iter_task_warnings(session: Session) -> Iterator[str]:
    """Downloads are left out, because some always fail."""
    failed = select(Task.stage, func.count(), func.min(Task.error)).where(HAS_FAILED)
    failed = failed.where(Task.stage.in_(set(StageName) - {StageName.FETCH, StageName.IMAGES}))
    for stage, count, error in session.execute(failed.group_by(Task.stage).order_by(Task.stage)):
        yield f"{count:,} of the {stage} stage's tasks have used all their attempts; retry them. One error: {error}"


def _describe_image_scoring(session: Session, settings: Settings) -> str:
    if not is_installed() and not settings.dask_scheduler:
        return f"{SCORING_IS_OFF}: {IMAGES_EXTRA_MISSING}"
    stage_errors = (
        select(StageRecord.errors)
        .where(StageRecord.name == "images", StageRecord.total > 0)
        .order_by(StageRecord.run_id.desc())
    )
    return next(
        (error for error in session.scalar(stage_errors.limit(1)) or () if error.startswith(SCORING_IS_OFF)), "on"
    )
