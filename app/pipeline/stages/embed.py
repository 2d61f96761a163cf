"""Stores an embedding for each article in a window that is due for clustering."""

from collections.abc import Sequence
from contextlib import AsyncExitStack
from typing import override

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from app.db.models import IS_CURRENT_REVISION, IS_PUBLIC, Article, Embedding, Revision, StageName
from app.db.repositories.tasks import enqueue_outdated, enqueue_tasks, select_pending
from app.errors import OperatorError
from app.pipeline.contents import ContentResults, load_contents
from app.pipeline.stage import Batch, Failures, Lane, Stage, split_batches
from app.pipeline.windows import IS_CURRENT_EMBEDDING, Window
from app.workers import functions
from clustering.article import Article as ClusteringInput
from nlp.hub import EMBEDDING_MODEL

BATCH_SIZE = 500


class EmbedStage(Stage[ContentResults[bytes]]):
    name = StageName.EMBED

    @property
    def version(self) -> str:
        return EMBEDDING_MODEL

    @override
    async def prepare_run(self, resources: AsyncExitStack) -> None:
        with self.context.database.write() as session:
            times = session.scalars(select(Article.published).where(Article.id.in_(select_pending(StageName.CLUSTER))))
            missing = select(Article.id).join(Revision, IS_CURRENT_REVISION).outerjoin(Embedding, IS_CURRENT_EMBEDDING)
            for day in {time.date() for time in times}:
                in_window = missing.where(Embedding.model.is_(None), Window(day).contains_article)
                enqueue_outdated(session, in_window, self.name, self.version)
            has_tasks = session.scalar(select_pending(self.name).limit(1)) is not None
        self._is_model_available = has_tasks and await self._check_model()

    @override
    def plan_lanes(self, session: Session, due_ids: Select[int]) -> Sequence[Lane]:
        if not self._is_model_available:
            return []
        return [
            split_batches(session.scalars(select(Article.id).where(Article.id.in_(due_ids), IS_PUBLIC)), BATCH_SIZE)
        ]

    @override
    async def process_batch(self, batch: Batch) -> ContentResults[bytes]:
        with self.context.database.read() as session:
            hashes, contents = load_contents(session, batch, select(Embedding).where(IS_CURRENT_EMBEDDING).exists())
        models_dir = self.context.settings.models_dir
        arguments = {key: (ClusteringInput(title, text).opening, models_dir) for key, (title, text) in contents.items()}
        return ContentResults(hashes, await self.context.workers.try_each(functions.embed_text, arguments))

    @override
    def store_result(self, session: Session, batch: Batch, result: ContentResults[bytes]) -> Failures:
        # An article that was clustered by words alone is clustered again.
        earlier = select(Embedding.content_hash).where(Embedding.content_hash.in_(result.outputs))
        first_hashes = result.successes.keys() - set(session.scalars(earlier))
        enqueue_tasks(
            session, (key for key, value in result.hashes.items() if value in first_hashes), StageName.CLUSTER
        )
        session.add_all(
            Embedding(content_hash=key, model=self.version, vector=vector) for key, vector in result.successes.items()
        )
        failures = result.collect_failures(self.log)
        self.log.count_outcome("embedded", len(result.hashes) - len(failures))
        self.log.count_outcome("without a vector", len(failures))
        return failures

    async def _check_model(self) -> bool:
        try:
            await self.context.workers.call(
                functions.check_embedder,
                self.context.settings.models_dir,
                timeout_seconds=functions.DOWNLOAD_TIMEOUT_SECONDS,
            )
        except (OperatorError, TimeoutError) as error:
            self.log.add_error(f"grouping by words alone, which is less accurate: {error}")
            return False
        return True
