"""Applies new content to an article, and records each change as a revision."""

import hashlib
from datetime import datetime

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from app.db.models import Article, ArticleState, ArticleText, Revision, StageName
from app.db.repositories.tasks import cancel_tasks, enqueue_tasks
from app.db.statements import build_upsert
from ingest.article import Content, Genre, Via

GROUPING_STAGES = (StageName.COPIES, StageName.CLUSTER)
"""Their results depend on which articles are public, and on each one's content and publication time."""


def hash_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def hash_content(title: str, text_hash: str) -> str:
    return hash_text(text_hash + title)


def set_content(
    session: Session, article: Article, content: Content, now: datetime, extractor_version: str | None = None
) -> bool:
    """Apply a page's or an imported row's content to `article`, and return whether that made a revision."""
    if article.state is ArticleState.TAKEN_DOWN:
        return False
    if content.reason and article.state is ArticleState.READ:
        return False  # a failed fetch never replaces a stored text
    if content.title:
        article.title, article.title_via = content.title, None
    article.byline = content.byline or article.byline
    article.agency = content.agency or article.agency
    article.section = content.section or article.section
    set_image_url(session, article, content.image_url or article.image_url)
    if content.genre is not Genre.UNKNOWN:
        article.genre = content.genre
    is_new = _add_revision(session, article, "" if content.reason else content.text, now, extractor_version)
    if content.reason or is_new:
        article.state = ArticleState.HEADLINE_ONLY if content.reason else ArticleState.READ
        article.reason = content.reason
    return is_new


def set_listed_title(session: Session, article: Article, title: str, via: Via, now: datetime) -> None:
    article.title, article.title_via = title, via
    if article.is_public and (current := article.revisions[-1]).title != title:
        _add_revision(session, article, current.text, now, current.extractor_version)


def set_image_url(session: Session, article: Article, url: str | None) -> None:
    if url != article.image_url:
        article.image_url = url
        enqueue_tasks(session, [article.id], StageName.IMAGES)


def withdraw_article(session: Session, article: Article, state: ArticleState) -> None:
    """Remove `article` from the site, as a duplicate or at the operator's request."""
    if article.is_public:
        enqueue_tasks(
            session, [article.id, *detach_copies(session, Article.copy_of_id == article.id)], *GROUPING_STAGES
        )
        _retire_revision(article)
    article.state = state
    cancel_tasks(session, [article.id], StageName.FETCH)


def detach_copies(session: Session, condition: ColumnElement[bool]) -> list[int]:
    """Clear `copy_of_id` on the matching articles, and return their ids."""
    copies = session.scalars(select(Article).where(condition)).all()
    for copy in copies:
        copy.copy_of_id = None
    return [copy.id for copy in copies]


def _retire_revision(article: Article) -> None:
    """Remove the current revision from the search index and from `spans`."""
    article.revisions[-1].is_current = False
    article.spans.clear()


def _add_revision(session: Session, article: Article, text: str, now: datetime, extractor_version: str | None) -> bool:
    text_hash = hash_text(text)
    content_hash = hash_content(article.title, text_hash)
    if article.revisions:
        if article.revisions[-1].content_hash == content_hash:
            return False
        _retire_revision(article)
    insert_text = build_upsert(session, ArticleText).on_conflict_do_nothing()
    session.connection().execute(insert_text, {"hash": text_hash, "body": text})
    article.revisions.append(
        Revision(
            fetched_at=now,
            title=article.title,
            text_hash=text_hash,
            content_hash=content_hash,
            extractor_version=extractor_version,
        )
    )
    article.text_hash = text_hash if text else None
    article.score = article.score_model = article.text_genre = None
    enqueue_tasks(session, [article.id], StageName.SCORE, StageName.EMBED, *GROUPING_STAGES)
    return True
