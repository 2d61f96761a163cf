"""Analyses a submitted text, page or image without storing it."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import select

from app.db.database import Database
from app.db.models import IS_LIVE_EVENT, Event
from app.errors import OperatorError
from app.http_client import create_client
from app.queries.events import find_event_item
from app.queries.evidence import build_evidence, build_image_item
from app.schemas.analysis import Analysis, NearestEvent
from app.schemas.filters import InvalidParameterError
from app.settings import Settings
from app.workers import functions
from app.workers.pool import LocalPool, WorkerFailure
from clustering.article import Article
from ingest.article import Content
from ingest.http.errors import FetchError
from ingest.http.limits import Policy
from ingest.images import ImageError
from ingest.outlets import Extractor
from nlp.hub import EMBEDDING_MODEL
from scoring.images.result import get_image_model_version
from scoring.manifest import get_model_version
from scoring.text.assessment import Assessment, get_band_name

MAX_QUEUE_SIZE = 12
MAX_CANDIDATE_EVENTS = 3000
"""Maximum number of candidates for the nearest event: the latest ones up to the article's date."""


class UnavailableError(Exception):
    """A server-side failure or overload, as opposed to invalid input."""


class SubmissionAnalyzer:
    """Runs analyses on one lazily started worker, behind a bounded queue."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings
        self._workers = LocalPool(1)
        self._queue_size = 0

    def close(self) -> None:
        self._workers.close()

    async def analyze_text(self, text: str, title: str) -> Analysis:
        with self._acquire_queue_slot():
            return await self._analyze_content(Content(title, text), is_submitted_text=True)

    async def analyze_page(self, url: str) -> Analysis:
        with self._acquire_queue_slot():
            try:
                async with create_client(self._settings) as client:
                    page = await client.get(url if "://" in url else f"https://{url}", Policy(max_attempts=1))
            except FetchError as error:
                # Expose only `reason`: the error detail could disclose the internal network.
                raise InvalidParameterError(
                    "url", f"we could not read it ({error.reason.replace('_', ' ')})"
                ) from error
            if (page.content_type or "").lower().startswith("image/"):
                return await self._analyze_image(page.body, "url")
            content = await self._run_in_worker(
                functions.extract_page, page.body, page.url, page.content_type, Extractor.TRAFILATURA
            )
            return await self._analyze_content(content, is_submitted_text=False)

    async def analyze_image(self, file: bytes) -> Analysis:
        with self._acquire_queue_slot():
            return await self._analyze_image(file, "image")

    async def _analyze_content(self, content: Content, is_submitted_text: bool) -> Analysis:
        text = "" if content.reason else content.text
        (_, assessment), (event_ids, centroids) = await asyncio.gather(
            self._run_in_worker(functions.score_text, text, content.title),
            asyncio.to_thread(self._load_candidates, content.published),
        )
        result = build_evidence(content.title, text, assessment, is_submitted_text or self._settings.full_text)
        return Analysis(
            **dict(result),
            title=content.title,
            score=assessment.score,
            band=get_band_name(assessment.score),
            reason=content.reason or assessment.reason,
            model=get_model_version(),
            spans=[span for sentence in result.sentences for span in sentence.spans],
            nearest_event=await self._find_nearest_event(Article(content.title, text).opening, event_ids, centroids),
        )

    async def _analyze_image(self, file: bytes, parameter: str) -> Analysis:
        config = functions.ImageScorerConfig.from_settings(self._settings)
        await self._run_in_worker(
            functions.check_image_scorer, config, timeout_seconds=functions.DOWNLOAD_TIMEOUT_SECONDS
        )
        [processed] = await self._run_in_worker(functions.process_images, [file], config)
        if isinstance(processed, ImageError):
            raise InvalidParameterError(parameter, str(processed))
        image = build_image_item(processed.finding, get_image_model_version())
        candidates = await asyncio.to_thread(self._load_candidates, None) if image.text else ([], b"")
        nearest = await self._find_nearest_event(" ".join(image.text.split()), *candidates)
        return Analysis(**dict(build_evidence("", "", Assessment(), False)), image=image, nearest_event=nearest)

    def _load_candidates(self, published: datetime | None) -> tuple[list[int], bytes]:
        query = select(Event.id, Event.centroid).where(IS_LIVE_EVENT, Event.embedding_model == EMBEDDING_MODEL)
        if published and published.year < 9999:
            query = query.where(Event.first_published < published + timedelta(2))
        with self._database.read() as session:
            rows = session.execute(query.order_by(Event.first_published.desc()).limit(MAX_CANDIDATE_EVENTS)).all()
        return [event_id for event_id, _ in rows], b"".join(centroid or b"" for _, centroid in rows)

    async def _find_nearest_event(self, opening: str, event_ids: list[int], centroids: bytes) -> NearestEvent | None:
        if not event_ids or not opening.strip():
            return None
        result = await self._workers.try_call(
            functions.find_nearest_event, opening, centroids, self._settings.models_dir
        )
        if not result or isinstance(result, WorkerFailure):
            return None

        def load_event(event_id: int, likeness: float) -> NearestEvent | None:
            with self._database.read() as session:
                event = find_event_item(session, event_id)
            return NearestEvent(**dict(event), likeness=likeness) if event else None

        return await asyncio.to_thread(load_event, event_ids[result[0]], result[1])

    async def _run_in_worker[Result](self, function: Callable[..., Result], *arguments: Any, **options: Any) -> Result:
        try:
            result = await self._workers.try_call(function, *arguments, **options)
        except OperatorError as error:
            raise UnavailableError("This site does not score images.") from error
        if isinstance(result, WorkerFailure):
            raise UnavailableError("The analysis failed.")
        return result

    @contextmanager
    def _acquire_queue_slot(self) -> Iterator[None]:
        if self._queue_size >= MAX_QUEUE_SIZE:
            raise UnavailableError(f"{MAX_QUEUE_SIZE} analyses are already queued. Try again in a moment.")
        self._queue_size += 1
        try:
            yield
        finally:
            self._queue_size -= 1
