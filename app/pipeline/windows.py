"""The range of days within which articles are compared with each other."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Self

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from app.clock import get_midnight
from app.db.models import IS_CURRENT_REVISION, IS_PUBLIC, Article, Embedding, Revision
from app.db.repositories.events import Member
from app.pipeline.stage import Lane
from clustering.article import Article as ClusteringInput
from ingest.article import Genre
from nlp.hub import EMBEDDING_MODEL

IS_CURRENT_EMBEDDING = (Embedding.content_hash == Revision.content_hash) & (Embedding.model == EMBEDDING_MODEL)


@dataclass(frozen=True)
class Window:
    """A UTC day, with the day before and the day after."""

    day: date

    @classmethod
    def from_article(cls, session: Session, article_id: int) -> Self:
        return cls(session.get_one(Article, article_id).published.date())

    @property
    def start(self) -> datetime:
        return get_midnight(self.day - timedelta(1))

    @property
    def end(self) -> datetime:
        return get_midnight(self.day + timedelta(2))

    @property
    def contains_article(self) -> ColumnElement[bool]:
        return (Article.published >= self.start) & (Article.published < self.end)


def group_by_day(subject_times: Iterable[tuple[int, datetime]]) -> Lane:
    """Return one batch for each UTC day, oldest first."""
    batches = defaultdict(list)
    for subject_id, time in subject_times:
        batches[time.date()].append(subject_id)
    return [batches[day] for day in sorted(batches)]


def load_members(session: Session, condition: ColumnElement[bool]) -> tuple[list[Member], list[ClusteringInput]]:
    """Return the matching public articles in a deterministic order, with the input that clustering takes for each."""
    member_columns = Article.id, Article.published, Article.event_id, Article.copy_of_id
    query = select(*member_columns, Article.title, Article.genre, Revision.text, Embedding.vector)
    query = query.join(Revision, IS_CURRENT_REVISION).outerjoin(Embedding, IS_CURRENT_EMBEDDING)
    rows = session.execute(query.where(IS_PUBLIC, condition).order_by(Article.published, Article.id)).all()
    inputs = [
        ClusteringInput(row.title, row.text, row.published, row.genre is Genre.LIVE_OR_DIGEST, row.vector)
        for row in rows
    ]
    return [Member(row.id, row.published, row.event_id, row.copy_of_id) for row in rows], inputs
