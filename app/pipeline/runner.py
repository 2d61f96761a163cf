"""Runs one stage's due tasks. Retries, attempt limits and resuming after a crash are implemented only here."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import AsyncExitStack, suppress
from typing import Any

from sqlalchemy.exc import DBAPIError, InterfaceError, OperationalError
from sqlalchemy.orm import Session

from app.errors import OperatorError
from app.pipeline.context import Context
from app.pipeline.stage import Batch, Failures, Lane, Stage
from app.pipeline.task_queue import MAX_ATTEMPTS, Failure, TaskQueue

# These say nothing about the subject, so they end the stage and cost no attempt.
_INTERRUPTIONS = (asyncio.CancelledError, OperatorError, OperationalError, InterfaceError)
_NEVER_FINISHED = Failure(f"The process ended during each of {MAX_ATTEMPTS} attempts.", is_permanent=True)

logger = logging.getLogger(__name__)


def run_stage(context: Context, stage_class: type[Stage[Any]], label: str | None = None) -> None:
    """Attempt each due task once. An unexpected exception fails its batch, and is raised after the other batches."""
    with context.log.record_stage(label or stage_class.name) as log:
        asyncio.run(_Runner(stage_class(context, log)).run_lanes())


class _Runner:
    def __init__(self, stage: Stage[Any]) -> None:
        self._stage, self._log = stage, stage.log
        self._database, self._clock = stage.context.database, stage.context.clock
        self._queue = TaskQueue(stage.name, stage.version)
        self._deadline = self._clock() + stage.time_budget if stage.time_budget else None
        self._semaphore = asyncio.Semaphore(stage.max_concurrent_lanes)
        self._first_error: Exception | None = None

    async def run_lanes(self) -> None:
        async with AsyncExitStack() as resources:
            await self._stage.prepare_run(resources)
            lanes = self._plan_lanes()
            self._log.total = sum(len(batch) for lane in lanes for batch in lane)
            try:
                async with asyncio.TaskGroup() as group:
                    for lane in lanes:
                        group.create_task(self._run_lane(lane))
            except ExceptionGroup as errors:
                self._first_error = errors.exceptions[0]
        if self._first_error:
            raise self._first_error

    def _plan_lanes(self) -> list[Lane]:
        with self._database.read() as session:
            lanes = self._stage.plan_lanes(session, self._queue.select_due(self._clock()))
            if not self._stage.retries_individually:
                return list(lanes)
            retried_ids = self._queue.load_retried_ids(session, self._clock())
        return [list(_isolate_retries(lane, retried_ids)) for lane in lanes]

    async def _run_lane(self, lane: Lane) -> None:
        async with self._semaphore:
            for batch in lane:
                if self._deadline and self._clock() > self._deadline:
                    self._log.count_outcome("left for the next run", len(batch))
                    continue
                if attempt_counts := self._claim_batch(batch):
                    await self._run_batch(attempt_counts)
                self._log.done += len(batch)
                await asyncio.sleep(0)  # a cancellation point for the stages that never await

    def _claim_batch(self, batch: Batch) -> dict[int, int]:
        """Return the attempt count of each subject that is still queued and has an attempt left."""
        with self._database.write() as session:
            claimed = self._queue.claim_tasks(session, batch)
            exhausted = {subject_id: _NEVER_FINISHED for subject_id, count in claimed.items() if count > MAX_ATTEMPTS}
            self._record_failures(session, exhausted, claimed)
        for subject_id in exhausted:
            self._log.add_error(f"subject {subject_id}: {_NEVER_FINISHED.error}")
        return {key: claimed[key] for key in batch if key in claimed and key not in exhausted}

    async def _run_batch(self, attempt_counts: dict[int, int]) -> None:
        batch = list(attempt_counts)
        try:
            result = await self._stage.process_batch(batch)
            with self._database.write() as session:
                failures = self._stage.store_result(session, batch, result)
                self._record_failures(session, failures, attempt_counts)
                self._queue.complete_tasks(session, attempt_counts.keys() - failures.keys())
        except _INTERRUPTIONS:
            with suppress(OperatorError, DBAPIError), self._database.write() as session:
                self._queue.release_tasks(session, batch)
            raise
        except Exception as error:
            logger.exception("Stage %s failed on a batch of %d.", self._stage.name, len(batch))
            self._first_error = self._first_error or error
            failure = Failure(f"{type(error).__name__}: {error}")
            self._log.add_error(f"batch of {len(batch)} from subject {batch[0]}: {failure.error}")
            with self._database.write() as session:
                self._record_failures(session, dict.fromkeys(batch, failure), attempt_counts)

    def _record_failures(self, session: Session, failures: Failures, attempt_counts: dict[int, int]) -> None:
        exhausted = {
            subject_id: failure._replace(is_permanent=True)
            for subject_id, failure in failures.items()
            if attempt_counts[subject_id] >= MAX_ATTEMPTS
        }
        self._queue.fail_tasks(session, {**failures, **exhausted}, self._clock())
        if exhausted:
            self._stage.store_exhausted(session, list(exhausted))


def _isolate_retries(lane: Lane, retried_ids: set[int]) -> Iterator[Batch]:
    """Yield the first attempts in their batches, and then each retry alone."""
    yield from filter(None, ([key for key in batch if key not in retried_ids] for batch in lane))
    yield from ([key] for batch in lane for key in batch if key in retried_ids)
