"""Processes the tasks that a migration queued and that need no model."""

from app.clock import get_utc_now
from app.db.database import Database
from app.db.models import StageName
from app.db.repositories.tasks import select_pending
from app.pipeline.context import Context
from app.pipeline.run_log import RunLog
from app.pipeline.runner import run_stage
from app.pipeline.stages.index import IndexStage
from app.pipeline.stages.summarize import SummarizeStage
from app.settings import Settings
from app.workers.pool import LocalPool


def finish_upgrade(database: Database, settings: Settings) -> None:
    """Needs no run lock: both stages are idempotent, and each batch is one transaction."""
    with database.read() as session:
        if session.scalar(select_pending(StageName.INDEX).limit(1)) is None:
            return
    with LocalPool(1) as workers:
        context = Context(settings, database, workers, get_utc_now, RunLog(database, get_utc_now))
        run_stage(context, IndexStage)
        run_stage(context, SummarizeStage)
