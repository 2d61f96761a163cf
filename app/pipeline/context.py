"""The dependencies that the stages of one run share."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field

from app.clock import Clock, get_utc_now
from app.db.database import Database
from app.errors import OperatorError
from app.pipeline.run_log import RunLog
from app.settings import Settings
from app.workers.pool import LocalPool, WorkerPool
from ingest.http.limits import PAGE, Policy
from ingest.importers.spreadsheet import FileError
from ingest.outlets import Outlet, read_outlets
from ingest.sources.doc_api import RateLimitConfig


@dataclass(frozen=True)
class Context:
    settings: Settings
    database: Database
    workers: WorkerPool
    clock: Clock
    log: RunLog
    outlet_ids: dict[Outlet, int] = field(default_factory=dict)
    """The outlets file's entries, filled when the run starts."""
    page_policy: Policy = PAGE
    doc_rate_limit: RateLimitConfig = field(default_factory=RateLimitConfig)


@contextmanager
def open_context(settings: Settings) -> Iterator[Context]:
    """Open the database, migrating it if necessary, and a worker pool."""
    with closing(Database.open(settings)) as database, open_workers(settings) as workers:
        yield Context(settings, database, workers, get_utc_now, RunLog(database, get_utc_now))


def open_workers(settings: Settings) -> WorkerPool:
    if not settings.dask_scheduler:
        return LocalPool(settings.workers)
    try:
        from app.workers.dask_pool import DaskPool
    except ModuleNotFoundError as error:
        raise OperatorError(f"{error}; for SLANTWISE_DASK_SCHEDULER, install Slantwise's `cluster` extra") from error
    return DaskPool(settings.dask_scheduler)


def load_outlets_file(settings: Settings) -> list[Outlet]:
    try:
        return read_outlets(settings.outlets)
    except FileError as error:
        raise OperatorError(f"The outlets file cannot be used. {error}") from error
