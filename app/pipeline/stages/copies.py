"""Points each near-duplicate at the earliest article with its text."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import batched
from typing import override

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from app.db.models import IS_CURRENT_REVISION, Article, AttributionRecord, DocumentRecord, Revision, StageName
from app.db.repositories.tasks import enqueue_tasks
from app.db.statements import MAX_IN_VALUES
from app.pipeline.stage import Batch, Failures, Lane, Stage
from app.pipeline.windows import Window, group_by_day, load_members
from app.workers import functions
from nlp.paragraphs import Extent

type Changes = dict[int, int | None]
"""The new `copy_of_id` by article id."""


class CopiesStage(Stage[Changes]):
    name = StageName.COPIES
    retries_individually = False

    @override
    def plan_lanes(self, session: Session, due_ids: Select[int]) -> Sequence[Lane]:
        return [group_by_day(session.execute(select(Article.id, Article.published).where(Article.id.in_(due_ids))))]

    @override
    async def process_batch(self, batch: Batch) -> Changes:
        with self.context.database.read() as session:
            window = Window.from_article(session, batch[0])
            members, inputs = load_members(session, window.contains_article)
            quotes = _load_quotes(session, window)
        inputs = [
            replace(article, quotes=quotes.get(member.id)) for member, article in zip(members, inputs, strict=True)
        ]
        original_indexes = await self.context.workers.call(
            functions.find_originals, inputs, timeout_seconds=functions.CLUSTERING_TIMEOUT_SECONDS
        )
        ids = {member.id for member in members}
        # A copy of an article before the window keeps that original, and its own copies inherit it.
        root_ids = [member.id if member.copy_of_id in ids else member.copy_of_id or member.id for member in members]
        changes = {}
        for index, (member, original_index) in enumerate(zip(members, original_indexes, strict=True)):
            root_id = root_ids[index if original_index is None else original_index]
            copy_of_id = None if root_id == member.id else root_id
            if copy_of_id != member.copy_of_id:
                changes[member.id] = copy_of_id
        return changes

    @override
    def store_result(self, session: Session, batch: Batch, result: Changes) -> Failures:
        for article_ids in batched(result, MAX_IN_VALUES, strict=False):
            for article in session.scalars(select(Article).where(Article.id.in_(article_ids))):
                article.copy_of_id = result[article.id]
        enqueue_tasks(session, result, StageName.CLUSTER)
        self.log.count_outcome("copies marked", sum(map(bool, result.values())))
        return {}


def _load_quotes(session: Session, window: Window) -> dict[int, list[Extent]]:
    """Return the direct attributions of each article in `window` that has a stored document."""
    is_quote = (AttributionRecord.document_id == DocumentRecord.id) & AttributionRecord.is_direct
    query = select(Article.id, AttributionRecord.start, AttributionRecord.stop).join(Revision, IS_CURRENT_REVISION)
    query = query.join(DocumentRecord, DocumentRecord.content_hash == Revision.content_hash).outerjoin(
        AttributionRecord, is_quote
    )
    quotes: dict[int, list[Extent]] = {}
    for article_id, start, stop in session.execute(query.where(window.contains_article)):
        extents = quotes.setdefault(article_id, [])
        if start is not None:
            extents.append(Extent(start, stop))
    return quotes
