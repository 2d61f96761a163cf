"""Regroups the articles around each day that has a changed article."""

from collections.abc import Sequence
from contextlib import AsyncExitStack
from itertools import batched
from typing import NamedTuple, override

from sqlalchemy import ColumnElement, Select, select
from sqlalchemy.orm import Session

from app.db.models import Article, Event, StageName, is_published_on
from app.db.repositories.events import Cluster, Member, detach_merged, detach_taken_down, store_events
from app.db.repositories.tasks import cancel_tasks, select_pending
from app.db.statements import MAX_IN_VALUES
from app.pipeline.stage import Batch, Failures, Lane, Stage
from app.pipeline.windows import Window, group_by_day, load_members
from app.workers import functions


class Clustering(NamedTuple):
    window: Window
    members: list[Member]
    clusters: Sequence[Cluster]


class ClusterStage(Stage[Clustering]):
    name = StageName.CLUSTER
    retries_individually = False

    @override
    async def prepare_run(self, resources: AsyncExitStack) -> None:
        self._counted_event_ids: set[int] = set()

    @override
    def plan_lanes(self, session: Session, due_ids: Select[int]) -> Sequence[Lane]:
        return [group_by_day(session.execute(select(Article.id, Article.published).where(Article.id.in_(due_ids))))]

    @override
    async def process_batch(self, batch: Batch) -> Clustering:
        with self.context.database.read() as session:
            window = Window.from_article(session, batch[0])
            members, inputs = load_members(session, _is_open(window))
        indexes = {member.id: index for index, member in enumerate(members)}
        original_indexes = [indexes.get(member.copy_of_id or 0) for member in members]
        clusters = await self.context.workers.call(
            functions.group_events,
            inputs,
            original_indexes,
            self.context.settings.clustering,
            timeout_seconds=functions.CLUSTERING_TIMEOUT_SECONDS,
        )
        return Clustering(window, members, clusters)

    @override
    def store_result(self, session: Session, batch: Batch, result: Clustering) -> Failures:
        window, members, clusters = result
        event_ids = store_events(session, members, clusters)
        detach_merged(session, _is_changed(window))
        # Detach articles taken down during clustering.
        for ids in batched(set(event_ids.values()), MAX_IN_VALUES, strict=False):
            detach_taken_down(session, Article.event_id.in_(ids))
        # The next day's unassigned articles stay queued, to be compared with the day after.
        settled = (member.id for member in members if member.id in event_ids or member.published.date() <= window.day)
        cancel_tasks(session, settled, self.name)
        self.log.count_outcome("events", len(set(event_ids.values()) - self._counted_event_ids))
        self._counted_event_ids.update(event_ids.values())
        return {}


def _is_changed(window: Window) -> ColumnElement[bool]:
    return is_published_on(window.day) & Article.id.in_(select_pending(StageName.CLUSTER))


def _is_open(window: Window) -> ColumnElement[bool]:
    """Match the articles that may be regrouped.

    An event that extends past the window is left unchanged, so that a running story cannot grow into one unbounded
    event. An event with a changed article is included whole, whatever its dates.
    """
    inside_ids = select(Event.id).where(Event.first_published >= window.start, Event.last_published < window.end)
    changed_ids = select(Article.event_id).where(_is_changed(window)).correlate(None)
    is_inside = window.contains_article & (Article.event_id.is_(None) | Article.event_id.in_(inside_ids))
    return is_inside | Article.event_id.in_(changed_ids)
