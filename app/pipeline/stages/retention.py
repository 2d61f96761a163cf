"""Deletes what is older than SLANTWISE_RETENTION_DAYS, if that is set."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from app.db import models
from app.db.models import EVENT_STAGES, Article, ArticleState, Event, Image, Revision, Run, Task
from app.db.repositories.revisions import detach_copies
from app.db.repositories.summaries import summarize_events
from app.pipeline.context import Context

BATCH_SIZE = 500


def delete_expired(context: Context) -> None:
    if not context.settings.retention_days:
        return
    cutoff = context.clock() - timedelta(context.settings.retention_days)
    # An event expires as a whole. Taken-down articles are kept, so that they stay down.
    has_expired_event = select(Event.id).where(Event.id == Article.event_id, Event.last_published < cutoff).exists()
    expired = select(Article.id).where(
        Article.published < cutoff,
        Article.first_seen < cutoff,
        Article.event_id.is_(None) | has_expired_event,
        Article.state.not_in([ArticleState.TAKEN_DOWN, ArticleState.MERGED]),
    )
    with context.log.record_stage("retention") as log:
        while True:
            with context.database.write() as session:
                if not (article_ids := session.scalars(expired.limit(BATCH_SIZE)).all()):
                    _delete_unreferenced(session, cutoff)
                    _delete_run_history(session, cutoff)
                    return
                _delete_articles(session, article_ids)
            log.done += len(article_ids)
            log.count_outcome("articles deleted", len(article_ids))


def _delete_articles(session: Session, article_ids: Sequence[int]) -> None:
    if duplicate_ids := session.scalars(select(Article.id).where(Article.merged_into_id.in_(article_ids))).all():
        _delete_articles(session, duplicate_ids)
    event_ids = set(filter(None, session.scalars(select(Article.event_id).where(Article.id.in_(article_ids)))))
    detach_copies(session, Article.copy_of_id.in_(article_ids))
    _delete_revisions(session, article_ids)
    for model in (models.Fetch, models.Span, models.Link):
        session.execute(delete(model).where(model.article_id.in_(article_ids)))
    article_stages = set(models.StageName) - set(EVENT_STAGES)
    session.execute(delete(Task).where(Task.stage.in_(article_stages), Task.subject_id.in_(article_ids)))
    session.execute(delete(Article).where(Article.id.in_(article_ids)))
    summarize_events(session, event_ids)


def _delete_revisions(session: Session, article_ids: Sequence[int]) -> None:
    """Also delete their texts and model outputs, unless another revision shares them."""
    deleted = delete(Revision).where(Revision.article_id.in_(article_ids))
    rows = session.execute(deleted.returning(Revision.text_hash, Revision.content_hash)).all()
    for key, reference in (
        (models.ArticleText.hash, Revision.text_hash),
        (models.Score.content_hash, Revision.content_hash),
        (models.DocumentRecord.content_hash, Revision.content_hash),
        (models.Embedding.content_hash, Revision.content_hash),
    ):
        is_shared = select(Revision.id).where(reference == key).exists()
        session.execute(delete(key.class_).where(key.in_({getattr(row, reference.key) for row in rows}), ~is_shared))


def _delete_unreferenced(session: Session, cutoff: datetime) -> None:
    has_articles = select(Article.id).where(Article.event_id == Event.id).exists()
    empty_ids = select(Event.id).where(Event.first_published < cutoff, Event.article_count == 0, ~has_articles)
    event_ids = select(Event.id).where(Event.id.in_(empty_ids) | Event.merged_into_id.in_(empty_ids))
    session.execute(update(Event).where(Event.earlier_id.in_(event_ids)).values(earlier_id=None))
    session.execute(delete(Task).where(Task.stage.in_(EVENT_STAGES), Task.subject_id.in_(event_ids)))
    session.execute(delete(Event).where(Event.id.in_(event_ids)))
    is_used = select(Article.id).where(Article.image_id == Image.id).exists()
    image_ids = select(Image.id).where(Image.fetched_at < cutoff, ~is_used)
    session.execute(delete(models.Thumbnail).where(models.Thumbnail.image_id.in_(image_ids)))
    session.execute(delete(Image).where(Image.id.in_(image_ids)))
    session.execute(delete(models.Tally).where(models.Tally.count == 0))


def _delete_run_history(session: Session, cutoff: datetime) -> None:
    run_ids = select(Run.id).where(Run.started_at < cutoff)
    for model in (models.StageRecord, models.FeedPoll):
        session.execute(delete(model).where(model.run_id.in_(run_ids)))
    session.execute(delete(Run).where(Run.id.in_(run_ids)))
    session.execute(delete(models.Slot).where(models.Slot.start < cutoff))
