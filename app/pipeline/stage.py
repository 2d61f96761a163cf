"""The interface between the runner and a stage that takes its work from the task queue."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AsyncExitStack
from datetime import timedelta
from itertools import batched
from typing import ClassVar, override

from sqlalchemy import Select
from sqlalchemy.orm import Session

from app.db.models import StageName
from app.pipeline.context import Context
from app.pipeline.run_log import StageLog
from app.pipeline.task_queue import Failure

type Batch = Sequence[int]
"""Subject ids that are processed together and stored in one transaction."""
type Lane = Sequence[Batch]
"""Batches that are processed in order. Lanes run concurrently."""
type Failures = Mapping[int, Failure]


class Stage[Result](ABC):
    name: ClassVar[StageName]
    max_concurrent_lanes: ClassVar[int] = 1
    time_budget: ClassVar[timedelta | None] = None
    """For one run. No batch starts after it has passed."""
    retries_individually: ClassVar[bool] = True
    """Whether a retried subject gets its own batch, so that it cannot use up the attempts of others."""

    def __init__(self, context: Context, log: StageLog) -> None:
        self.context, self.log = context, log

    @property
    def version(self) -> str:
        """The version of the model that the stage runs, if any."""
        return ""

    async def prepare_run(self, resources: AsyncExitStack) -> None:  # noqa: B027
        """Enqueue subjects whose results are outdated, and acquire what `process_batch` needs."""

    @abstractmethod
    def plan_lanes(self, session: Session, due_ids: Select[int]) -> Sequence[Lane]:
        """Order and group the due subjects. One that is left out stays in the queue."""

    @abstractmethod
    async def process_batch(self, batch: Batch) -> Result:
        """Download and compute, outside any write transaction."""

    @abstractmethod
    def store_result(self, session: Session, batch: Batch, result: Result) -> Failures:
        """Write `result`, and return the subjects that failed. The others' tasks complete in this transaction."""

    def store_exhausted(self, session: Session, subject_ids: Batch) -> None:  # noqa: B027
        """Give the subjects that have used all their attempts a reason in place of a result."""


class DatabaseStage(Stage[None]):
    """A stage that derives rows from other rows. It reads in its write transaction, so it never stores stale data."""

    batch_size: ClassVar[int] = 200

    @override
    def plan_lanes(self, session: Session, due_ids: Select[int]) -> Sequence[Lane]:
        return [split_batches(session.scalars(due_ids), self.batch_size)]

    @override
    async def process_batch(self, batch: Batch) -> None:
        return None


def split_batches(subject_ids: Iterable[int], batch_size: int) -> Lane:
    return list(batched(subject_ids, batch_size, strict=False))
