"""Analyses and scores the articles that lack a result from the current model."""

from collections.abc import Iterable, Sequence
from contextlib import AsyncExitStack
from datetime import timedelta
from typing import override

from sqlalchemy import Select, select, update
from sqlalchemy.orm import Session

from app.db.models import (
    IS_PUBLIC,
    Article,
    ArticleState,
    DocumentRecord,
    Revision,
    Score,
    StageName,
    Task,
    is_outdated,
)
from app.db.repositories.documents import load_documents, store_documents
from app.db.repositories.indexing import index_articles
from app.db.repositories.tasks import HAS_FAILED, enqueue_outdated
from app.pipeline.contents import ContentResults, load_contents
from app.pipeline.stage import Batch, Failures, Lane, Stage, split_batches
from app.workers import functions
from app.workers.functions import ScoredText
from nlp.document import Genre
from nlp.manifest import get_version as get_document_version
from scoring.manifest import get_model_version
from scoring.text.assessment import Abstention, Assessment

BATCH_SIZE = 200


class ScoreStage(Stage[ContentResults[ScoredText]]):
    """New revisions."""

    name = StageName.SCORE

    @property
    def version(self) -> str:
        return get_model_version()

    def select_outdated(self) -> Select[int]:
        """A new model retries what an earlier one failed on."""
        return select(Task.subject_id).where(Task.stage == self.name, HAS_FAILED)

    @override
    async def prepare_run(self, resources: AsyncExitStack) -> None:
        with self.context.database.write() as session:
            enqueue_outdated(session, self.select_outdated(), self.name, self.version)

    @override
    def plan_lanes(self, session: Session, due_ids: Select[int]) -> Sequence[Lane]:
        rows = session.execute(select(Article.published, Article.id).where(Article.id.in_(due_ids), IS_PUBLIC))
        # Sorted here: with ORDER BY, the database would scan all articles by date.
        return [split_batches((article_id for _, article_id in sorted(rows, reverse=True)), BATCH_SIZE)]

    @override
    async def process_batch(self, batch: Batch) -> ContentResults[ScoredText]:
        scores = select(Score).where(Score.content_hash == Revision.content_hash, Score.model == self.version)
        with self.context.database.read() as session:
            hashes, contents = load_contents(session, batch, scores.exists())
            documents = load_documents(session, contents, get_document_version())
        arguments = {key: (text, title, documents.get(key)) for key, (title, text) in contents.items()}
        return ContentResults(hashes, await self.context.workers.try_each(functions.score_text, arguments))

    @override
    def store_result(self, session: Session, batch: Batch, result: ContentResults[ScoredText]) -> Failures:
        now = self.context.clock()
        session.add_all(
            Score(content_hash=key, model=self.version, scored_at=now, score=assessment.score, assessment=assessment)
            for key, (_, assessment) in result.successes.items()
        )
        store_documents(session, {key: document for key, (document, _) in result.successes.items() if document})
        failures = result.collect_failures(self.log)
        self.log.count_outcome(Abstention.SCORING_FAILED, len(failures))
        outputs = self._load_outputs(session, result.hashes.values())
        scored_ids = result.hashes.keys() - failures.keys()
        for article in session.scalars(select(Article).where(Article.id.in_(scored_ids))):
            assessment, genre = outputs[result.hashes[article.id]]
            article.score, article.score_model = assessment.score, self.version
            article.text_genre = None if assessment.score is None else genre
            if article.state is ArticleState.READ:
                article.reason = assessment.reason
            self.log.count_outcome((assessment.reason or "scored") if article.text_hash else "headlines only")
        index_articles(session, list(scored_ids))
        return failures

    @override
    def store_exhausted(self, session: Session, subject_ids: Batch) -> None:
        unscored = update(Article).where(Article.id.in_(subject_ids), Article.score_model.is_(None))
        session.execute(unscored.where(Article.state == ArticleState.READ).values(reason=Abstention.SCORING_FAILED))

    def _load_outputs(
        self, session: Session, content_hashes: Iterable[str]
    ) -> dict[str, tuple[Assessment, Genre | None]]:
        """Read from the database, because another article with the same content may have stored them."""
        query = select(Score.content_hash, Score.assessment, DocumentRecord.annotations)
        query = query.outerjoin(DocumentRecord, DocumentRecord.content_hash == Score.content_hash)
        rows = session.execute(query.where(Score.content_hash.in_(content_hashes), Score.model == self.version))
        return {key: (assessment, document.genre if document else None) for key, assessment, document in rows}


class RescoreStage(ScoreStage):
    """Articles that an earlier model scored. That score is displayed until then, and stays in `scores`."""

    name = StageName.RESCORE
    time_budget = timedelta(minutes=30)  # a new model must not delay the feeds and the next day's news

    @override
    def select_outdated(self) -> Select[int]:
        return select(Article.id).where(IS_PUBLIC, is_outdated(Article.score_model, self.version))
