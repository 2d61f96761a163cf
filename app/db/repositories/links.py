"""Stores discovered links, and queues their articles for fetching."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from itertools import batched

from sqlalchemy import select
from sqlalchemy.orm import Session, joinedload

from app.db.models import Article, ArticleState, Link, StageName
from app.db.repositories.revisions import GROUPING_STAGES, set_image_url, set_listed_title
from app.db.repositories.tasks import enqueue_tasks
from app.db.statements import MAX_IN_VALUES
from ingest.article import MAX_TITLE_CHARS, Via
from ingest.article import Link as DiscoveredLink
from ingest.dates import validate_publication_time
from ingest.urls import get_url_key
from nlp.characters import normalize_line

# Worst first: the DOC API corrupts punctuation, and GKG often keeps the site's name.
_TITLE_QUALITY = [Via.DOC, Via.GKG, Via.FEED]


def load_links_by_key(session: Session, keys: Iterable[str]) -> dict[str, dict[Via, Link]]:
    links: dict[str, dict[Via, Link]] = {}
    for batch in batched(keys, MAX_IN_VALUES, strict=False):
        for link in session.scalars(select(Link).where(Link.key.in_(batch)).options(joinedload(Link.article))):
            links.setdefault(link.key, {})[link.via] = link
    return links


def store_links(session: Session, outlet_ids: Mapping[DiscoveredLink, int]) -> int:
    """Store the links of one response from one source, and return the number of new articles."""
    # Of several links with one key, the first is kept.
    links = {get_url_key(link.url): link for link in reversed(list(outlet_ids))}
    stored = load_links_by_key(session, links)
    new_articles = {
        key: build_article(outlet_ids[link], link.url, link.seen, link.via)
        for key, link in reversed(links.items())
        if key not in stored
    }
    session.add_all(new_articles.values())
    session.flush()  # tasks need the ids
    fetch_ids = [article.id for article in new_articles.values()]
    for key, link in reversed(links.items()):
        title = normalize_line(link.title)[:MAX_TITLE_CHARS]
        listing = f"{title} {link.updated or ''}"
        rows = stored.get(key, {})
        article = next(iter(rows.values())).article if rows else new_articles[key]
        if link.via not in rows:
            session.add(Link(key=key, via=link.via, article=article, listing=listing))
        elif rows[link.via].listing != listing:
            rows[link.via].listing = listing
            if article.state is not ArticleState.TAKEN_DOWN:
                fetch_ids.append(article.id)
        _apply_listing(session, article, link, title)
    enqueue_tasks(session, fetch_ids, StageName.FETCH)
    return len(new_articles)


def build_article(outlet_id: int, url: str | None, seen: datetime, title_via: Via | None = None) -> Article:
    return Article(
        outlet_id=outlet_id,
        url=url,
        title="",
        title_via=title_via,
        state=ArticleState.LISTED,
        first_seen=seen,
        published=seen,
        is_dated=False,
        revisions=[],
    )


def _apply_listing(session: Session, article: Article, link: DiscoveredLink, title: str) -> None:
    """Copy the fields of `link` that are better than the stored ones."""
    if article.title_via and title:
        is_as_good = _TITLE_QUALITY.index(link.via) >= _TITLE_QUALITY.index(article.title_via)
        if is_as_good or not article.title:
            set_listed_title(session, article, title, link.via, link.seen)
    set_image_url(session, article, article.image_url or link.image_url)
    article.first_seen = min(article.first_seen, link.seen)
    if not article.is_dated:
        claimed = validate_publication_time(link.published, link.seen)
        published = claimed or article.first_seen
        if published != article.published and article.state is not ArticleState.LISTED:
            enqueue_tasks(session, [article.id], *GROUPING_STAGES)
        article.published, article.is_dated = published, claimed is not None
