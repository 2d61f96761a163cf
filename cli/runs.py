"""`run` and `import`."""

import signal
from contextlib import nullcontext
from dataclasses import replace
from datetime import date
from pathlib import Path

from app.clock import get_utc_now
from app.db.database import LockHeldError, translate_database_errors
from app.db.models import RunKind
from app.errors import OperatorError
from app.operations.pings import ping_monitor
from app.pipeline import runs
from app.pipeline.context import open_context
from app.pipeline.plan import Scope, build_date_scope
from app.settings import load_settings
from cli.terminal import progress_console, show_progress
from ingest.importers.article_files import ArticleFile


def run_pipeline(first: date | None, last: date | None, feeds_only: bool, with_images: bool, wait: bool) -> None:
    scope = replace(_build_scope(first, last, feeds_only), with_images=with_images)
    # SIGTERM is handled as SIGINT, which asyncio turns into a cancellation. A background job inherits SIG_IGN for it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    settings = load_settings()
    with (
        nullcontext() if feeds_only else ping_monitor(settings),
        translate_database_errors(),
        open_context(settings) as context,
        show_progress(context.log, settings.log_format == "json"),
    ):
        runs.collect_news(context, scope, wait)


def import_files(paths: list[Path], day_first: bool | None) -> None:
    files = [ArticleFile(path, day_first) for path in paths]
    with (
        translate_database_errors(),
        open_context(load_settings()) as context,
        show_progress(context.log, context.settings.log_format == "json", None),
    ):
        try:
            runs.import_files(context, files)
        except LockHeldError:
            progress_console.print("Waiting for the run in progress to end.")
            runs.import_files(context, files, wait=True)


def _build_scope(first: date | None, last: date | None, feeds_only: bool) -> Scope:
    if not first:
        if last:
            raise OperatorError("--until needs --date")
        return Scope(RunKind.FEEDS if feeds_only else RunKind.DUE)
    if feeds_only:
        raise OperatorError("--feeds-only takes no --date: a feed lists only its newest items")
    if last and last < first:
        raise OperatorError(f"--until {last} is before --date {first}")
    return build_date_scope(first, last or first, get_utc_now().date())
