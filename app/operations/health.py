"""Each job's state, computed from the clock on request, so that a dead scheduler is detected."""

from datetime import datetime, timedelta
from enum import StrEnum

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from app.db.models import Run, RunKind, RunState
from app.operations.schedule import FEED_SCHEDULE, get_next_run_time
from app.queries.collection import HEARTBEAT_TIMEOUT, find_active_run, get_pause_time

GRACE_PERIOD = timedelta(minutes=15)
PROGRESS_TIMEOUT = timedelta(minutes=70)
"""Longer than the longest timeout of a task."""


class JobState(StrEnum):
    OK = "ok"
    RUNNING = "running"
    LATE = "late"
    HUNG = "hung"
    FAILED = "failed"
    PAUSED = "paused"


class Job(BaseModel):
    name: str = Field(examples=["collect"])
    state: JobState
    detail: str
    last_started: datetime | None
    last_success: datetime | None
    next_due: datetime | None


def get_job_states(session: Session, schedule: str, now: datetime) -> list[Job]:
    is_paused, active_run = get_pause_time(session) is not None, find_active_run(session, now)
    jobs = []
    for name, cron, scheduled_kinds, all_kinds in (
        ("collect", schedule, [RunKind.DUE], [RunKind.DUE, RunKind.DATES]),
        ("feeds", FEED_SCHEDULE, [RunKind.DUE, RunKind.FEEDS], [RunKind.DUE, RunKind.DATES, RunKind.FEEDS]),
    ):
        last = _find_latest_run(session, Run.kind.in_(all_kinds))
        # Rerunning an old day must not hide that the schedule has stopped.
        last_scheduled = _find_latest_run(session, Run.kind.in_(scheduled_kinds)) or last
        due = (
            get_next_run_time(cron, last_scheduled.finished_at or last_scheduled.started_at) if last_scheduled else None
        )
        success = _find_latest_run(session, Run.kind.in_(all_kinds) & (Run.state == RunState.OK))
        state, detail = _get_job_state(last, due, now, is_paused, bool(active_run))
        jobs.append(
            Job(
                name=name,
                state=state,
                detail=detail,
                last_started=last and last.started_at,
                last_success=success and success.finished_at,
                next_due=None if is_paused else get_next_run_time(cron, now),
            )
        )
    return jobs


def _get_job_state(
    last: Run | None, due: datetime | None, now: datetime, is_paused: bool, is_busy: bool
) -> tuple[JobState, str]:
    if last and last.state is RunState.RUNNING:
        if now - last.alive_at >= HEARTBEAT_TIMEOUT:
            return (
                JobState.HUNG,
                "Its heartbeat has stopped: the process was killed, or is frozen. The next run takes over.",
            )
        if now - (last.progress_at or last.started_at) >= PROGRESS_TIMEOUT:
            return JobState.HUNG, "Its process is alive but makes no progress. Stop it, and the next run takes over."
        return JobState.RUNNING, ""
    if last and last.state is not RunState.OK:
        return JobState.FAILED, last.error or "It was interrupted. The next run resumes its work."
    if is_paused:
        return JobState.PAUSED, ""
    if not last:
        return JobState.LATE, "It has never run."
    if due and now > due + GRACE_PERIOD and not is_busy:
        return (
            JobState.LATE,
            f"It was due at {due:%Y-%m-%d %H:%M} UTC. Is `slantwise serve` running with its scheduler?",
        )
    return JobState.OK, ""


def _find_latest_run(session: Session, condition: ColumnElement[bool]) -> Run | None:
    return session.scalar(select(Run).where(condition).order_by(Run.id.desc()).limit(1))
