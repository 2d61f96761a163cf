"""Stores a clustering. Event ids stay valid, because readers link to them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import batched
from typing import NamedTuple

from sqlalchemy import ColumnElement, select, update
from sqlalchemy.orm import Session

from app.db.models import EVENT_STAGES, Article, ArticleState, Event, StageName
from app.db.repositories.summaries import summarize_events
from app.db.repositories.tasks import cancel_tasks, enqueue_tasks
from app.db.statements import MAX_IN_VALUES
from clustering.identity import match_event_ids

type Cluster = Mapping[int, float]
"""The indexes of its members, with each one's centrality."""


class Member(NamedTuple):
    """An article as it was stored before clustering."""

    id: int
    published: datetime
    event_id: int | None
    copy_of_id: int | None


def store_events(session: Session, members: Sequence[Member], clusters: Sequence[Cluster]) -> dict[int, int]:
    """Return the new event id by article id. `members` must include every article of their old events."""
    old_ids = [member.event_id for member in members]
    old_events = {
        event.id: event
        for batch in batched({*old_ids} - {None}, MAX_IN_VALUES, strict=False)
        for event in session.scalars(select(Event).where(Event.id.in_(batch)))
    }
    clusters = [*clusters, *_find_dissolved_events(clusters, old_ids)]
    inherited, absorbed = match_event_ids(clusters, old_ids)
    events = []
    for index, cluster in enumerate(clusters):
        event = (
            old_events[inherited[index]] if index in inherited else Event(headline_article_id=members[min(cluster)].id)
        )
        times = [members[member].published for member in cluster]
        event.first_published, event.last_published = min(times), max(times)
        events.append(event)
    session.add_all(events)
    session.flush()
    assignments = {
        members[member].id: (event.id, centrality)
        for event, cluster in zip(events, clusters, strict=True)
        for member, centrality in cluster.items()
    }
    unassigned = {member.id: (None, 0.0) for member in members if member.event_id and member.id not in assignments}
    rows = [
        {"id": article_id, "event_id": event_id, "centrality": centrality}
        for article_id, (event_id, centrality) in (assignments | unassigned).items()
    ]
    if rows:
        session.execute(update(Article), rows)
    for old_id, index in absorbed.items():
        redirect_event(session, old_events[old_id], events[index].id)
    enqueue_tasks(session, (event.id for event in events), *EVENT_STAGES)
    return {article_id: event_id for article_id, (event_id, _) in assignments.items()}


def detach_taken_down(session: Session, condition: ColumnElement[bool]) -> None:
    """Remove the matching taken-down articles from their events, and from the summaries, which may quote them."""
    articles = session.scalars(select(Article).where(condition, Article.state == ArticleState.TAKEN_DOWN)).all()
    event_ids = {article.event_id for article in articles if article.event_id}
    for article in articles:
        article.event_id = None
    cancel_tasks(session, (article.id for article in articles), StageName.CLUSTER)
    summarize_events(session, event_ids)


def detach_merged(session: Session, condition: ColumnElement[bool]) -> None:
    """Remove the matching duplicates from their events. An event left empty redirects to the surviving article's."""
    for article in session.scalars(select(Article).where(condition, Article.state == ArticleState.MERGED)).all():
        event_id, article.event_id = article.event_id, None
        if not event_id or session.scalar(select(Article.id).where(Article.event_id == event_id).limit(1)):
            continue
        survivor = session.get_one(Article, article.merged_into_id)
        if survivor.is_public and survivor.event_id:
            redirect_event(session, session.get_one(Event, event_id), survivor.event_id)
            continue
        if survivor.is_public:
            survivor.event_id, survivor.centrality = event_id, 1.0
        enqueue_tasks(session, [event_id], *EVENT_STAGES)


def redirect_event(session: Session, event: Event, target_id: int) -> None:
    event.merged_into_id, event.days = target_id, []
    session.execute(update(Event).where(Event.merged_into_id == event.id).values(merged_into_id=target_id))
    session.execute(
        update(Event).where(Event.earlier_id == event.id, Event.id != target_id).values(earlier_id=target_id)
    )
    cancel_tasks(session, [event.id], *EVENT_STAGES)


def _find_dissolved_events(clusters: Sequence[Cluster], old_ids: Sequence[int | None]) -> list[Cluster]:
    """Return the old events with no member in any cluster. They are kept, so that their URLs stay valid."""
    surviving_ids = {old_ids[member] for cluster in clusters for member in cluster}
    dissolved: defaultdict[int, dict[int, float]] = defaultdict(dict)
    for index, old_id in enumerate(old_ids):
        if old_id is not None and old_id not in surviving_ids:
            dissolved[old_id][index] = 1.0
    return list(dissolved.values())
