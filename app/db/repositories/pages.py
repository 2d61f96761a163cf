"""Stores a fetched page, merging the rows of one article that was listed under several URLs."""

from datetime import datetime, timedelta

from sqlalchemy import bindparam, select, union, update
from sqlalchemy.orm import Session

from app.db.models import Article, ArticleState, Fetch, Link, StageName
from app.db.repositories.revisions import hash_text, set_content, withdraw_article
from app.db.repositories.tasks import cancel_tasks
from ingest.article import Content, Via
from ingest.dates import is_bare_date, validate_publication_time
from ingest.urls import get_story_number, get_trailing_number, get_url_key, is_index_page
from nlp.words import compute_containment

MIN_DUPLICATE_CONTAINMENT = 0.5
"""The share of its text that a page must have in common with a candidate to be the same article."""
_MAX_LISTING_LEAD = timedelta(days=1)

_CANDIDATES = select(Article).where(
    Article.id.in_(
        union(
            select(Link.article_id).where(Link.key.in_([bindparam("key"), bindparam("canonical_key")])),
            select(Article.id).where(Article.canonical_key.in_([bindparam("key"), bindparam("canonical_key")])),
            select(Article.id).where(Article.story_number == bindparam("story_number")),
            select(Article.id).where(Article.text_hash == bindparam("text_hash")),
        )
    ),
    Article.id != bindparam("own_id"),
    Article.state != ArticleState.MERGED,
)


def store_page(
    session: Session, article: Article, url: str, content: Content, now: datetime, extractor_version: str | None
) -> str:
    """`url` is the page's URL after redirects. Return the outcome, as the run's summary counts it."""
    is_merged = False
    if not content.reason and article.state is not ArticleState.TAKEN_DOWN:
        for duplicate in _find_duplicates(session, article, url, content):
            article, merged = sorted([article, duplicate], key=_get_precedence)
            _merge_article(session, merged, target=article)
            is_merged = True
        _record_urls(session, article, url, content)
    session.add(Fetch(article_id=article.id, fetched_at=now, reason=content.reason))
    if article.state is ArticleState.TAKEN_DOWN:
        return "taken down"
    was_read = article.state is ArticleState.READ
    if not was_read:
        _set_publication_time(article, content.published, now)
    is_new = set_content(session, article, content, now, extractor_version)
    if content.reason:
        return content.reason
    if was_read and is_new:
        return "changed"
    return "already known" if is_merged or was_read else "read"


def _get_precedence(article: Article) -> tuple[bool, bool, int]:
    """A taken-down row survives a merge, so that it stays down under a new URL. Next is the one read first."""
    return article.state is not ArticleState.TAKEN_DOWN, article.state is not ArticleState.READ, article.id


def _find_duplicates(session: Session, article: Article, url: str, content: Content) -> list[Article]:
    key = get_url_key(url)
    parameters = {
        "key": key,
        "canonical_key": _get_canonical_key(content) or key,
        "story_number": get_story_number(url),
        "text_hash": hash_text(content.text),
        "own_id": article.id,
    }
    return [
        candidate
        for candidate in session.scalars(_CANDIDATES, parameters)
        if candidate.outlet_id == article.outlet_id and _is_same_article(candidate, url, content)
    ]


def _is_same_article(candidate: Article, url: str, content: Content) -> bool:
    candidate_url = candidate.url or ""
    if get_url_key(candidate_url) == get_url_key(url):
        return True
    if not candidate.text_hash:
        return False  # a duplicate is detected when its own page is fetched
    page_keys = {get_url_key(url), _get_canonical_key(content)}
    shares_key = bool(page_keys & {get_url_key(candidate_url), candidate.canonical_key} - {None})
    shares_story_number = candidate.story_number and candidate.story_number == get_story_number(url)
    publisher_ids = {get_trailing_number(url), get_trailing_number(candidate_url)} - {None}
    # Equal texts under two publisher ids are two articles, one a copy of the other.
    if not shares_key and not shares_story_number and len(publisher_ids) == 2:
        return False
    # A canonical link may point at any page, such as the author's, so the texts must match too.
    text = candidate.revisions[-1].text
    return text == content.text or compute_containment(text, content.text) >= MIN_DUPLICATE_CONTAINMENT


def _merge_article(session: Session, duplicate: Article, target: Article) -> None:
    session.execute(update(Link).where(Link.article_id == duplicate.id).values(article_id=target.id))
    target.first_seen = min(target.first_seen, duplicate.first_seen)
    withdraw_article(session, duplicate, ArticleState.MERGED)
    duplicate.merged_into_id = target.id
    cancel_tasks(session, [target.id], StageName.FETCH)
    cancel_tasks(session, [duplicate.id], StageName.SCORE, StageName.RESCORE, StageName.EMBED, StageName.IMAGES)


def _record_urls(session: Session, article: Article, url: str, content: Content) -> None:
    key, canonical_key = get_url_key(url), _get_canonical_key(content)
    if key != get_url_key(article.url or "") and not session.scalar(select(Link.key).where(Link.key == key)):
        session.add(Link(key=key, via=Via.REDIRECT, article_id=article.id))
    article.canonical_key = canonical_key or article.canonical_key
    article.story_number = (
        article.story_number or get_story_number(url) or get_story_number(content.canonical_url or "")
    )
    if canonical_key == get_url_key(article.url or ""):
        article.url = content.canonical_url  # the publisher's form of the URL, rather than an AMP one


def _get_canonical_key(content: Content) -> str | None:
    url = content.canonical_url
    return get_url_key(url) if url and not is_index_page(url) else None


def _set_publication_time(article: Article, claimed: datetime | None, now: datetime) -> None:
    # A page cannot have been published long after a source listed it.
    claimed = validate_publication_time(claimed, min(now, article.first_seen + _MAX_LISTING_LEAD))
    if claimed and not (is_bare_date(claimed) and abs(claimed - article.published) < timedelta(hours=36)):
        article.published, article.is_dated = claimed, True
