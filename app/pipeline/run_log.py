"""Records a run and the progress of its stages while it executes."""

import logging
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import update
from sqlalchemy.exc import DBAPIError

from app.clock import Clock
from app.db.database import Database
from app.db.models import Run, RunKind, RunState, StageRecord
from app.errors import OperatorError
from app.pipeline.task_queue import MAX_ERROR_CHARS
from nlp.characters import normalize_line

HEARTBEAT_SECONDS = 1
MAX_STORED_ERRORS = 200

logger = logging.getLogger(__name__)


@dataclass
class StageLog:
    name: str
    started_at: datetime
    total: int | None
    done: int = 0
    finished_at: datetime | None = None
    counts: Counter[str] = field(default_factory=Counter)
    errors: list[str] = field(default_factory=list)
    error_count: int = 0

    def count_outcome(self, outcome: str, count: int = 1) -> None:
        if count:
            self.counts[str(outcome)] += count

    def add_error(self, message: str) -> None:
        self.error_count += 1
        if len(self.errors) < MAX_STORED_ERRORS:
            self.errors.append(normalize_line(message)[:MAX_ERROR_CHARS])


class RunLog:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database, self._clock = database, clock
        self._progress = 0, 0
        self.id = 0
        self.stages: list[StageLog] = []

    @contextmanager
    def record_run(self, kind: RunKind, wait: bool) -> Iterator[None]:
        """Hold the run lock, and store the run's final state."""
        with self._database.lock("run", wait):
            self._insert_run(kind)
            stop_event = threading.Event()
            heartbeat = threading.Thread(target=self._send_heartbeats, args=[stop_event], daemon=True)
            heartbeat.start()
            state, message = RunState.INTERRUPTED, None
            try:
                yield
                state = RunState.OK
            except Exception as error:
                # The front page displays this message, and only an OperatorError's is safe to publish.
                state = RunState.FAILED
                message = str(error) if isinstance(error, OperatorError) else f"{type(error).__name__}; see the log."
                raise
            finally:
                stop_event.set()
                heartbeat.join()
                self._save_progress(state=state, error=message, finished_at=self._clock())

    @contextmanager
    def record_stage(self, name: str, total: int | None = None) -> Iterator[StageLog]:
        """A stage that raises keeps `finished_at` None."""
        stage = StageLog(str(name), self._clock(), total)
        self.stages.append(stage)
        yield stage
        stage.finished_at = self._clock()

    def _insert_run(self, kind: RunKind) -> None:
        with self._database.write() as session:
            # This process holds the lock, so any other run stored as running was killed.
            session.execute(update(Run).where(Run.state == RunState.RUNNING).values(state=RunState.INTERRUPTED))
            run = Run(kind=kind, started_at=self._clock(), alive_at=self._clock())
            session.add(run)
        self.id = run.id

    def _send_heartbeats(self, stop_event: threading.Event) -> None:
        while not stop_event.wait(HEARTBEAT_SECONDS):
            try:
                self._save_progress()
            except (DBAPIError, OperatorError) as error:
                logger.warning("Could not record the run's progress: %s", getattr(error, "orig", error))

    def _save_progress(self, **run_values: object) -> None:
        progress = len(self.stages), sum(stage.done for stage in self.stages)
        if progress != self._progress:
            run_values["progress_at"], self._progress = self._clock(), progress
        with self._database.write() as session:
            session.execute(update(Run).where(Run.id == self.id).values(alive_at=self._clock(), **run_values))
            run = session.get_one(Run, self.id)
            for index, stage in enumerate(list(self.stages)):
                if index == len(run.stages):
                    run.stages.append(StageRecord(position=index, name=stage.name, started_at=stage.started_at))
                record = run.stages[index]
                record.total, record.done, record.finished_at = stage.total, stage.done, stage.finished_at
                record.counts, record.errors = dict(stage.counts), list(stage.errors)
