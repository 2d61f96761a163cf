"""The stages of a run, in order."""

import logging
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from app.db.models import RunKind
from app.db.repositories.outlets import sync_outlets
from app.pipeline.context import Context, load_outlets_file
from app.pipeline.plan import Scope
from app.pipeline.runner import run_stage
from app.pipeline.stage import Stage
from app.pipeline.stages.cluster import ClusterStage
from app.pipeline.stages.copies import CopiesStage
from app.pipeline.stages.discover import discover_links
from app.pipeline.stages.embed import EmbedStage
from app.pipeline.stages.fetch import FetchStage
from app.pipeline.stages.images import ImagesStage
from app.pipeline.stages.read_files import read_files
from app.pipeline.stages.retention import delete_expired
from app.pipeline.stages.score import RescoreStage, ScoreStage
from app.pipeline.stages.stories import StoriesStage
from app.pipeline.stages.summarize import SummarizeStage
from app.pipeline.upgrade import finish_upgrade
from ingest.importers.article_files import ArticleFile

type Step = Callable[[Context], None]

logger = logging.getLogger(__name__)


def _to_steps(*stages: type[Stage[Any]]) -> list[Step]:
    return [partial(run_stage, stage_class=stage) for stage in stages]


_ANALYSIS = _to_steps(ScoreStage, CopiesStage, EmbedStage, ClusterStage, SummarizeStage, StoriesStage)
_RESCORING: list[Step] = [*_to_steps(RescoreStage), partial(run_stage, stage_class=SummarizeStage, label="resummarize")]


def collect_news(context: Context, scope: Scope, wait: bool = False) -> None:
    steps: list[Step] = [
        partial(discover_links, scope=scope),
        *_to_steps(FetchStage),
        *_ANALYSIS,
        *(_to_steps(ImagesStage) if scope.with_images else []),
        *_RESCORING,
        delete_expired,
    ]
    _execute_run(context, scope.kind, steps, wait)


def import_files(context: Context, files: Sequence[ArticleFile], wait: bool = False) -> None:
    _execute_run(context, RunKind.IMPORT, [partial(read_files, files=files), *_ANALYSIS, *_RESCORING], wait)


def _execute_run(context: Context, kind: RunKind, steps: Iterable[Step], wait: bool) -> None:
    """A step that fails never skips a later one. The run then fails with the first error."""
    with context.log.record_run(kind, wait):
        outlets = load_outlets_file(context.settings)
        with context.database.write() as session:
            context.outlet_ids.update(sync_outlets(session, outlets))
        finish_upgrade(context.database, context.settings)
        errors = []
        for step in steps:
            try:
                step(context)
            except Exception as error:
                errors.append(error)
        for later_error in errors[1:]:
            logger.error("A later stage failed too: %s", getattr(later_error, "orig", later_error))
        if errors:
            raise errors[0]
