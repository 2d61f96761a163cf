"""Computes each regrouped event's centroid, and links the event to the previous one of its story."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from itertools import batched
from typing import NamedTuple, override

from sqlalchemy import Select, select, update
from sqlalchemy.orm import Session

from app.db.models import IS_CURRENT_REVISION, Article, Embedding, Event, Revision, StageName
from app.db.statements import MAX_IN_VALUES
from app.pipeline.stage import Batch, Failures, Lane, Stage
from app.pipeline.windows import IS_CURRENT_EMBEDDING, Window, group_by_day
from app.workers import functions
from nlp.hub import EMBEDDING_MODEL

MAX_STORY_GAP = timedelta(days=7)


class StoryLink(NamedTuple):
    id: int
    centroid: bytes
    earlier_id: int | None


class StoriesStage(Stage[list[StoryLink]]):
    name = StageName.STORIES
    retries_individually = False

    @override
    def plan_lanes(self, session: Session, due_ids: Select[int]) -> Sequence[Lane]:
        return [group_by_day(session.execute(select(Event.id, Event.first_published).where(Event.id.in_(due_ids))))]

    @override
    async def process_batch(self, batch: Batch) -> list[StoryLink]:
        with self.context.database.read() as session:
            vectors = _load_vectors(session, batch)
            window = Window(session.get_one(Event, batch[0]).first_published.date())
            recent = select(Event.id, Event.first_published, Event.centroid, Event.embedding_model).where(
                Event.first_published.between(window.start - MAX_STORY_GAP, window.end), Event.merged_into_id.is_(None)
            )
            events = [
                row
                for row in session.execute(recent.order_by(Event.id))
                if row.id in vectors or row.embedding_model == EMBEDDING_MODEL
            ]
        if not vectors:
            return []
        links = await self.context.workers.call(
            functions.link_stories,
            [(event.first_published, event.centroid or b"") for event in events],
            {index: vectors[event.id] for index, event in enumerate(events) if event.id in vectors},
            timeout_seconds=functions.CLUSTERING_TIMEOUT_SECONDS,
        )
        return [
            StoryLink(events[index].id, centroid, None if earlier_index is None else events[earlier_index].id)
            for index, (centroid, earlier_index) in links.items()
        ]

    @override
    def store_result(self, session: Session, batch: Batch, result: list[StoryLink]) -> Failures:
        if result:
            session.execute(update(Event), [{**link._asdict(), "embedding_model": EMBEDDING_MODEL} for link in result])
        self.log.count_outcome("events linked", sum(link.earlier_id is not None for link in result))
        return {}


def _load_vectors(session: Session, event_ids: Batch) -> dict[int | None, list[bytes]]:
    query = select(Article.event_id, Embedding.vector).join(Revision, IS_CURRENT_REVISION)
    query = query.join(Embedding, IS_CURRENT_EMBEDDING).order_by(Article.published, Article.id)
    vectors = defaultdict(list)
    for batch in batched(event_ids, MAX_IN_VALUES, strict=False):
        for event_id, vector in session.execute(query.where(Article.event_id.in_(batch))):
            vectors[event_id].append(vector)
    return dict(vectors)
