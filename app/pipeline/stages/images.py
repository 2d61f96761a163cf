"""Downloads lead images, and has the workers create thumbnails and score them."""

import asyncio
import hashlib
from collections import defaultdict
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import batched, chain
from typing import override

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from app.db.models import IS_PUBLIC, Article, Image, StageName
from app.db.repositories.images import attach_image, find_image, set_image_reason, store_image
from app.db.repositories.tasks import enqueue_outdated, select_pending
from app.errors import OperatorError
from app.http_client import create_client
from app.pipeline.context import Context
from app.pipeline.run_log import StageLog
from app.pipeline.stage import Batch, Failures, Lane, Stage
from app.pipeline.task_queue import Failure
from app.workers import functions
from app.workers.functions import ImageScorerConfig, ProcessedImage
from app.workers.images import process_files
from ingest.http.errors import FetchError
from ingest.http.limits import IMAGE
from ingest.images import ImageError
from ingest.reasons import ImageReason
from ingest.urls import get_host
from scoring.images.result import SCORING_IS_OFF, get_image_model_version

MAX_RESCORING_AGE = timedelta(days=30)
"""Originals are not stored, so a new model downloads them again, up to this age."""
URLS_PER_BATCH = 8

type Outcomes = dict[str, ProcessedImage | ImageError]
"""By the file's digest."""


@dataclass
class Download:
    """One distinct file or failed URL, and the articles that use it."""

    article_ids: list[int] = field(default_factory=list)
    digest: str = ""
    outcome: ProcessedImage | FetchError | ImageError | None = None
    """None where the file is already stored."""


class ImagesStage(Stage[list[Download]]):
    name = StageName.IMAGES
    max_concurrent_lanes = 16  # with URLS_PER_BATCH, this bounds the files in memory

    @property
    def version(self) -> str:
        return get_image_model_version()

    @override
    async def prepare_run(self, resources: AsyncExitStack) -> None:
        self._urls: dict[int, str] = {}
        self._in_flight: dict[str, asyncio.Task[Outcomes]] = {}
        is_recent = Image.fetched_at > self.context.clock() - MAX_RESCORING_AGE
        outdated_images = select(Image.id).where(is_recent, Image.model.is_distinct_from(self.version))
        outdated = select(Article.id).where(IS_PUBLIC, Article.image_id.in_(outdated_images))
        pending = select(Article.id).where(IS_PUBLIC, Article.id.in_(select_pending(self.name)))
        with self.context.database.read() as session:
            if not session.scalar(select(pending.exists() | outdated.exists())):
                return
        self._client = await resources.enter_async_context(create_client(self.context.settings))
        self._config = await load_scorer_config(self.context, self.log)
        if self._config:
            with self.context.database.write() as session:
                enqueue_outdated(session, outdated, self.name, self.version)

    @override
    def plan_lanes(self, session: Session, due_ids: Select[int]) -> Sequence[Lane]:
        by_host: defaultdict[str, defaultdict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        due = select(Article.id, Article.image_url).where(IS_PUBLIC, Article.id.in_(due_ids))
        for article_id, url in session.execute(due.order_by(Article.id.desc())):
            self._urls[article_id] = url = url or ""
            by_host[get_host(url)][url].append(article_id)
        return [
            [list(chain(*groups)) for groups in batched(by_url.values(), URLS_PER_BATCH, strict=False)]
            for by_url in by_host.values()
        ]

    @override
    async def process_batch(self, batch: Batch) -> list[Download]:
        by_url = defaultdict(list)
        for article_id in batch:
            by_url[self._urls[article_id]].append(article_id)
        failed, by_digest, files = [], dict[str, Download](), {}
        for url, article_ids in by_url.items():
            try:
                file = (await self._client.get(url, IMAGE)).body
            except FetchError as error:
                failed.append(Download(article_ids, outcome=error))
                continue
            digest = hashlib.sha256(file).hexdigest()
            by_digest.setdefault(digest, Download(digest=digest)).article_ids += article_ids
            files[digest] = file
        for digest, outcome in (await self._process_new_files(files)).items():
            by_digest[digest].outcome = outcome
        return [*by_digest.values(), *failed]

    @override
    def store_result(self, session: Session, batch: Batch, result: list[Download]) -> Failures:
        failures: dict[int, Failure] = {}
        for download in result:
            article_ids, outcome = download.article_ids, download.outcome
            if isinstance(outcome, FetchError | ImageError):
                set_image_reason(session, article_ids, outcome.reason)
                failures |= dict.fromkeys(article_ids, Failure(str(outcome), not outcome.reason.is_transient))
                self.log.add_error(f"image of article {article_ids[0]}: {outcome}")
                self.log.count_outcome(outcome.reason, len(article_ids))
                continue
            if outcome and self._is_stored_in(session, download.digest):
                outcome = None  # another lane stored it first
            if outcome:
                store_image(session, download.digest, outcome, self.context.clock())
                self.log.count_outcome(_describe_outcome(outcome))
            image_id = session.scalars(select(Image.id).where(Image.digest == download.digest)).one()
            attach_image(session, article_ids, image_id)
            self.log.count_outcome("already known", len(article_ids) - 1 if outcome else len(article_ids))
        return failures

    @override
    def store_exhausted(self, session: Session, subject_ids: Batch) -> None:
        unexplained = select(Article.id).where(Article.id.in_(subject_ids), Article.image_reason.is_(None))
        set_image_reason(session, session.scalars(unexplained).all(), ImageReason.PROCESSING_FAILED)

    async def _process_new_files(self, files: dict[str, bytes]) -> Outcomes:
        """Skip the stored files, and share the outcome of one that another lane is processing."""
        digests = [digest for digest in files if not self._is_stored(digest)]
        own_files = {digest: files[digest] for digest in digests if digest not in self._in_flight}

        async def process_own_files() -> Outcomes:
            outcomes = await process_files(self.context.workers, list(own_files.values()), self._config)
            return dict(zip(own_files, outcomes, strict=True))

        if own_files:
            self._in_flight |= dict.fromkeys(own_files, asyncio.create_task(process_own_files()))
        tasks = {digest: self._in_flight[digest] for digest in digests}
        try:
            return {digest: (await task)[digest] for digest, task in tasks.items()}
        finally:
            for digest in own_files:
                del self._in_flight[digest]

    def _is_stored(self, digest: str) -> bool:
        with self.context.database.read() as session:
            return self._is_stored_in(session, digest)

    def _is_stored_in(self, session: Session, digest: str) -> bool:
        image = find_image(session, digest)
        return image is not None and (not self._config or image.model == self.version)


async def load_scorer_config(context: Context, log: StageLog) -> ImageScorerConfig | None:
    """Return None where images cannot be scored. They still get thumbnails."""
    config = ImageScorerConfig.from_settings(context.settings)
    try:
        await context.workers.call(
            functions.check_image_scorer, config, timeout_seconds=functions.DOWNLOAD_TIMEOUT_SECONDS, prefer_gpu=True
        )
    except (OperatorError, TimeoutError) as error:
        log.add_error(f"{SCORING_IS_OFF}: {str(error) or 'the model download timed out'}")
        return None
    return config


def _describe_outcome(processed: ProcessedImage) -> str:
    if not processed.finding:
        return "not scored"
    return "with techniques" if processed.finding.techniques else "plain"
