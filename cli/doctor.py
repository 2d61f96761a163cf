"""`doctor`: checks an installation, and says what to do."""

import asyncio
import os
import shutil
from collections.abc import Callable

from app.clock import get_utc_now
from app.db.database import Database, translate_database_errors
from app.errors import OperatorError
from app.http_client import create_client
from app.operations.schedule import get_next_run_time
from app.pipeline.context import load_outlets_file, open_workers
from app.settings import Settings, load_settings
from app.workers import functions
from app.workers.pool import WorkerPool
from ingest.http.client import Client
from ingest.http.errors import FetchError
from ingest.http.limits import Policy
from ingest.outlets import Outlet
from ingest.sources.feeds import fetch_feed
from nlp.characters import normalize_line
from scoring.images.result import SCORING_IS_OFF
from scoring.manifest import get_model_version

MIN_FREE_BYTES = 2_000_000_000


class CheckWarningError(OperatorError):
    """A problem that does not stop Slantwise from working."""


def check_installation() -> None:
    settings, failures = load_settings(), list[str]()

    def run_check(name: str, check: Callable[[], str]) -> None:
        try:
            verdict, detail = "ok", check()
        except (OperatorError, OSError) as error:
            verdict, detail = "warn" if isinstance(error, CheckWarningError) else "FAIL", str(error)
            if verdict == "FAIL":
                failures.append(name)
        print(f"{verdict:<5}{name}: {normalize_line(detail)}", flush=True)

    def check_workers() -> str:
        with open_workers(settings) as workers:
            run_check("Text model", lambda: _check_text_model(workers))
            run_check("Event model", lambda: _check_event_model(workers, settings))
            run_check("Image model", lambda: _check_image_model(workers, settings))
            return f"{workers.worker_count}, {'on Dask' if settings.dask_scheduler else 'on this machine'}"

    run_check("Schedule", lambda: f"the next run is due at {get_next_run_time(settings.schedule, get_utc_now())}")
    run_check("Outlets", lambda: f"{len(load_outlets_file(settings))} in {settings.outlets}")
    run_check("Contact", lambda: _check_contact(settings))
    run_check("Data directory", lambda: _check_data_directory(settings))
    run_check("Database", lambda: _check_database(settings))
    run_check("Workers", check_workers)
    run_check("GDELT", lambda: asyncio.run(_check_gdelt(settings)))
    if "Outlets" not in failures:
        run_check("Feeds", lambda: asyncio.run(_check_feeds(settings)))
    if failures:
        raise OperatorError(f"these checks failed: {', '.join(failures)}")


def _check_contact(settings: Settings) -> str:
    if not settings.contact:
        raise CheckWarningError(
            "pages name no one to send a dispute to; set SLANTWISE_CONTACT before the site is public"
        )
    return settings.contact


def _check_data_directory(settings: Settings) -> str:
    directory = settings.data_dir.absolute()
    nearest = next(path for path in (directory, *directory.parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise OperatorError(f"cannot write in {nearest}; change its owner, or set SLANTWISE_DATA_DIR")
    if (free := shutil.disk_usage(nearest).free) < MIN_FREE_BYTES:
        raise CheckWarningError(
            f"only {free / 1e9:.1f} GB is free in {directory}; free some space, or set SLANTWISE_RETENTION_DAYS"
        )
    return f"{directory}, with {free / 1e9:.0f} GB free"


def _check_database(settings: Settings) -> str:
    try:
        with translate_database_errors():
            database = Database.connect(settings)
            if not database.exists():
                return "none yet; the first `serve`, `run` or `import` makes it"
            return "up to date" if database.is_up_to_date() else "the next `serve`, `run` or `import` upgrades it"
    except OperatorError as error:
        raise OperatorError(f"{error}. Check SLANTWISE_DATABASE_URL and the server that it names.") from error


def _check_text_model(workers: WorkerPool) -> str:
    try:
        workers.submit(functions.score_text, "It rained.", "").result()
    except Exception as error:
        raise OperatorError(f"it does not load ({error}); install Slantwise again") from error
    return get_model_version()


def _check_event_model(workers: WorkerPool, settings: Settings) -> str:
    try:
        workers.submit(
            functions.check_embedder, settings.models_dir, timeout_seconds=functions.DOWNLOAD_TIMEOUT_SECONDS
        ).result()
    except (OperatorError, TimeoutError) as error:
        raise CheckWarningError(f"events are grouped by words alone, which is less accurate: {error}") from error
    return "found"


def _check_image_model(workers: WorkerPool, settings: Settings) -> str:
    config = functions.ImageScorerConfig.from_settings(settings)
    try:
        return workers.submit(
            functions.check_image_scorer, config, timeout_seconds=functions.DOWNLOAD_TIMEOUT_SECONDS, prefer_gpu=True
        ).result()
    except (OperatorError, TimeoutError) as error:
        raise CheckWarningError(f"{SCORING_IS_OFF}: {error}") from error


async def _check_gdelt(settings: Settings) -> str:
    try:
        async with create_client(settings) as client:
            await client.get(
                f"{settings.gdelt_files_url.rstrip('/')}/lastupdate.txt", Policy(obey_robots=False, max_attempts=1)
            )
    except FetchError as error:
        raise OperatorError(
            f"{error}. Check the network, SLANTWISE_GDELT_FILES_URL, SLANTWISE_PROXY and SLANTWISE_ALLOWED_NETWORKS."
        ) from error
    return "its files are reachable"


async def _check_feeds(settings: Settings) -> str:
    async def check_feed(client: Client, outlet: Outlet) -> str | None:
        try:
            feed = await fetch_feed(client, outlet.feed_url or "", get_utc_now())
        except FetchError as error:
            return f"{outlet.name} ({error})"
        return None if feed.links else f"{outlet.name} ({feed.error or 'it lists nothing'})"

    outlets = [outlet for outlet in load_outlets_file(settings) if outlet.feed_url]
    async with create_client(settings) as client:
        problems = list(filter(None, await asyncio.gather(*(check_feed(client, outlet) for outlet in outlets))))
    if problems:
        examples = "; ".join(problems[:5])
        raise CheckWarningError(
            f"{len(problems)} of {len(outlets)} gave no links, such as {examples}. Check their `feed_url`."
        )
    return f"all {len(outlets)} respond"
