"""The consumer's side of the task queue: claims tasks, and records how each attempt ended."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import batched
from typing import NamedTuple

from sqlalchemy import ColumnElement, Select, delete, select, update
from sqlalchemy.orm import Session

from app.db.models import StageName, Task
from app.db.repositories.tasks import IS_PENDING
from app.db.statements import MAX_IN_VALUES
from nlp.characters import normalize_line

MAX_ATTEMPTS = 3
MAX_ERROR_CHARS = 600


class Failure(NamedTuple):
    error: str
    is_permanent: bool = False


@dataclass(frozen=True)
class TaskQueue:
    """One stage's tasks. A task that is enqueued again during an attempt is left untouched by that attempt's end."""

    stage: StageName
    version: str

    def select_due(self, now: datetime) -> Select[int]:
        return select(Task.subject_id).where(Task.stage == self.stage, Task.next_attempt_at <= now)

    def load_retried_ids(self, session: Session, now: datetime) -> set[int]:
        return set(session.scalars(self.select_due(now).where(Task.attempt_count > 0)))

    def claim_tasks(self, session: Session, subject_ids: Collection[int]) -> dict[int, int]:
        """Count an attempt before it is made, in case it kills the process. Return the counts of those still queued."""
        attempt_counts: dict[int, int] = {}
        for condition in self._match_subjects(subject_ids):
            claim = update(Task).where(condition).values(attempt_count=Task.attempt_count + 1, version=self.version)
            attempt_counts.update(
                session.connection().execute(claim.returning(Task.subject_id, Task.attempt_count)).all()
            )
        return attempt_counts

    def release_tasks(self, session: Session, subject_ids: Collection[int]) -> None:
        """Undo a claim whose attempt ended through no fault of the subject."""
        for condition in self._match_claimed(subject_ids):
            session.connection().execute(update(Task).where(condition).values(attempt_count=Task.attempt_count - 1))

    def complete_tasks(self, session: Session, subject_ids: Collection[int]) -> None:
        for condition in self._match_claimed(subject_ids):
            session.connection().execute(delete(Task).where(condition))

    def fail_tasks(self, session: Session, failures: Mapping[int, Failure], now: datetime) -> None:
        for subject_id, (error, is_permanent) in failures.items():
            [condition] = self._match_claimed([subject_id])
            values = {
                "error": normalize_line(error)[:MAX_ERROR_CHARS],
                "next_attempt_at": None if is_permanent else now,
            }
            session.connection().execute(update(Task).where(condition).values(values))

    def _match_subjects(self, subject_ids: Collection[int]) -> list[ColumnElement[bool]]:
        batches = batched(subject_ids, MAX_IN_VALUES, strict=False)
        return [(Task.stage == self.stage) & Task.subject_id.in_(batch) & IS_PENDING for batch in batches]

    def _match_claimed(self, subject_ids: Collection[int]) -> list[ColumnElement[bool]]:
        return [condition & (Task.attempt_count > 0) for condition in self._match_subjects(subject_ids)]
