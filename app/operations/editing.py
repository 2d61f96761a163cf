"""The operator's edits to stored articles."""

from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.db.models import IS_PUBLIC, Article, ArticleState, StageName
from app.db.repositories.events import detach_taken_down
from app.db.repositories.indexing import index_articles
from app.db.repositories.revisions import GROUPING_STAGES, withdraw_article
from app.db.repositories.tasks import enqueue_tasks, retry_failed_tasks
from app.errors import OperatorError
from ingest.reasons import ImageReason, Reason
from nlp.characters import normalize_line

MAX_DOWNLOAD_RETRY_AGE = timedelta(days=30)


def request_refetch(session: Session, article: Article) -> None:
    if not (article.is_public and article.url and article.outlet.is_collected):
        raise OperatorError("only a public article from an outlet in the outlets file can be fetched again")
    enqueue_tasks(session, [article.id], StageName.FETCH)
    if article.image_url:
        enqueue_tasks(session, [article.id], StageName.IMAGES)


def set_note(article: Article, note: str, now: datetime) -> None:
    """An empty `note` removes the existing one."""
    article.correction = normalize_line(note) or None
    article.corrected_at = now if article.correction else None


def take_down_article(session: Session, article: Article) -> None:
    """Its links and text stay stored, so that it is recognised if it is listed again."""
    withdraw_article(session, article, ArticleState.TAKEN_DOWN)
    detach_taken_down(session, Article.id == article.id)


def restore_article(session: Session, article: Article) -> None:
    if article.state is not ArticleState.TAKEN_DOWN:
        raise OperatorError("that article is not taken down")
    article.state = ArticleState.READ if article.text_hash else ArticleState.HEADLINE_ONLY
    article.revisions[-1].is_current = True
    index_articles(session, [article.id])
    enqueue_tasks(session, [article.id], StageName.SCORE, *GROUPING_STAGES)


def retry_failures(session: Session, now: datetime) -> None:
    """Reset the attempts of recent transient download failures, and of every other stage's failed tasks."""
    download_stages = {StageName.FETCH: Article.reason, StageName.IMAGES: Article.image_reason}
    transient_reasons = [reason for reason in (*Reason, *ImageReason) if reason.is_transient]
    recent_ids = select(Article.id).where(IS_PUBLIC, Article.published > now - MAX_DOWNLOAD_RETRY_AGE)
    for stage, reason in download_stages.items():
        enqueue_tasks(session, session.scalars(recent_ids.where(reason.in_(transient_reasons))), stage)
    retry_failed_tasks(session, *set(StageName).difference(download_stages))
