"""The values that ingest returns."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from ingest.reasons import Reason

MAX_TITLE_CHARS = 500


class Genre(StrEnum):
    NEWS = "news"
    OPINION = "opinion"
    LIVE_OR_DIGEST = "live_or_digest"
    UNKNOWN = "unknown"


class Via(StrEnum):
    """The source through which a URL was discovered."""

    GKG = "gkg"
    DOC = "doc"
    FEED = "feed"
    REDIRECT = "redirect"
    IMPORT = "import"


@dataclass(frozen=True)
class Link:
    """A URL listed by a source, with the source's metadata for it."""

    url: str
    via: Via
    title: str
    seen: datetime
    published: datetime | None = None
    updated: datetime | None = None
    image_url: str | None = None


@dataclass(frozen=True)
class Content:
    """The article extracted from a page or a file row. If `reason` is set, `text` is empty or a teaser."""

    title: str = ""
    text: str = ""
    reason: Reason | None = None
    published: datetime | None = None
    canonical_url: str | None = None
    image_url: str | None = None
    byline: str | None = None
    agency: str | None = None
    section: str | None = None
    genre: Genre = Genre.UNKNOWN
