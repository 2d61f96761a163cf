"""Stores the rows of an article file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self

from sqlalchemy.orm import Session

from app.db.models import Link
from app.db.repositories.links import build_article, load_links_by_key
from app.db.repositories.outlets import OutletResolver
from app.db.repositories.revisions import GROUPING_STAGES, hash_content, hash_text, set_content
from app.db.repositories.tasks import enqueue_tasks
from ingest.article import Content, Via
from ingest.dates import CLOCK_SKEW
from ingest.extraction.describe import build_content
from ingest.importers.article_files import Record
from ingest.urls import clean_url, get_url_key
from nlp.characters import normalize_line

MIN_PUBLICATION_TIME = datetime(1800, 1, 1, tzinfo=UTC)
# The epochs that programs and spreadsheets write for a missing date.
_PLACEHOLDER_DAYS = {"1899-12-30", "1899-12-31", "1900-01-01", "1969-12-31", "1970-01-01"}


@dataclass(frozen=True)
class ImportedArticle:
    id: str
    url: str | None
    source: str
    published: datetime | None
    content: Content

    @classmethod
    def from_record(cls, record: Record, published: datetime | None) -> Self:
        """Raises ValueError."""
        url = clean_url(record.url if "://" in record.url else f"https://{record.url}")
        url = url if url and "." in url.split("/")[2] else None
        content = build_content(url, record.title, record.text, normalize_line(record.byline) or None)
        if not content.text and not content.title:
            raise ValueError("it has neither a text nor a title")
        return cls(normalize_line(str(record.id)), url, normalize_line(record.source), published, content)

    @property
    def key(self) -> str:
        """A row without a URL is identified by its fields, because ids repeat between files."""
        if self.url:
            return get_url_key(self.url)
        return "text:" + hash_text(f"{self.source}\n{self.published}\n{self.content.title}\n{self.content.text}")


def store_imported(session: Session, rows: Sequence[ImportedArticle], now: datetime) -> Counter[str]:
    """Return the counts of new, changed and already known articles."""
    outlets = OutletResolver(session)
    outlet_ids = [outlets.resolve_id(row.source, row.url) for row in rows]
    keys = [row.key for row in rows]
    articles = {key: next(iter(links.values())).article for key, links in load_links_by_key(session, keys).items()}
    new_keys = set(keys) - articles.keys()
    for row, key, outlet_id in zip(rows, keys, outlet_ids, strict=True):
        if key not in articles:
            articles[key] = build_article(outlet_id, row.url, now)
            session.add(Link(key=key, via=Via.IMPORT, article=articles[key]))
    session.flush()  # tasks need the ids
    outcomes: Counter[str] = Counter()
    for row, key in zip(rows, keys, strict=True):
        article = articles[key]
        article.imported_id = article.imported_id or row.id
        if not article.is_dated and row.published and _is_plausible(row.published, now):
            article.published, article.is_dated = row.published, True
            if key not in new_keys:
                enqueue_tasks(session, [article.id], *GROUPING_STAGES)
        # Importing an old file again must not revert an article to an earlier revision.
        content_hash = hash_content(row.content.title or article.title, hash_text(row.content.text))
        is_known = any(revision.content_hash == content_hash for revision in article.revisions)
        is_changed = not is_known and set_content(session, article, row.content, now)
        outcomes["new" if key in new_keys else "changed" if is_changed else "already known"] += 1
        new_keys.discard(key)
    return outcomes


def _is_plausible(published: datetime, now: datetime) -> bool:
    return MIN_PUBLICATION_TIME <= published <= now + CLOCK_SKEW and str(published.date()) not in _PLACEHOLDER_DAYS
