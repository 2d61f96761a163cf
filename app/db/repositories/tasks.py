"""Adds tasks to the queue and removes them. `app.pipeline.task_queue` is the consumer's side."""

from collections.abc import Iterable
from datetime import UTC, datetime

from sqlalchemy import Select, bindparam, delete, literal, select, true, update
from sqlalchemy.orm import Session

from app.db.models import StageName, Task
from app.db.statements import build_upsert

IMMEDIATELY = datetime(1970, 1, 1, tzinfo=UTC)
IS_PENDING = Task.next_attempt_at.is_not(None)
HAS_FAILED = Task.next_attempt_at.is_(None)

_KEY = (Task.stage, Task.subject_id)
_FRESH = {"attempt_count": 0, "next_attempt_at": IMMEDIATELY, "error": None}


def enqueue_tasks(session: Session, subject_ids: Iterable[int | None], *stages: StageName) -> None:
    """Queue each subject for each stage, resetting the attempts of an existing task. None is ignored."""
    rows = [
        {"stage": stage, "subject_id": subject_id, "version": "", **_FRESH}
        for subject_id in set(subject_ids) - {None}
        for stage in stages
    ]
    if rows:
        session.connection().execute(
            build_upsert(session, Task).on_conflict_do_update(index_elements=_KEY, set_=_FRESH), rows
        )


def enqueue_outdated(session: Session, subject_ids: Select[int], stage: StageName, version: str) -> None:
    """Like `enqueue_tasks`, but a task that `version` has already attempted keeps its state."""
    values = {"stage": stage, "version": version, **_FRESH}
    constants = (literal(value, Task.__table__.c[name].type) for name, value in values.items())
    # SQLite cannot parse INSERT ... SELECT ... ON CONFLICT without a WHERE clause.
    rows = subject_ids.add_columns(*constants).where(true())
    statement = build_upsert(session, Task).from_select(["subject_id", *values], rows)
    session.execute(statement.on_conflict_do_update(index_elements=_KEY, set_=values, where=Task.version != version))


def cancel_tasks(session: Session, subject_ids: Iterable[int], *stages: StageName) -> None:
    if rows := [{"stage": stage, "subject_id": subject_id} for subject_id in subject_ids for stage in stages]:
        statement = delete(Task).where(Task.stage == bindparam("stage"), Task.subject_id == bindparam("subject_id"))
        session.connection().execute(statement, rows)


def retry_failed_tasks(session: Session, *stages: StageName) -> None:
    session.execute(update(Task).where(Task.stage.in_(stages), HAS_FAILED).values(_FRESH))


def select_pending(stage: StageName) -> Select[int]:
    return select(Task.subject_id).where(Task.stage == stage, IS_PENDING)
