"""Detects an article's genre and section from its metadata, URL and headline."""

import re
from urllib.parse import urlsplit

from ingest.article import Genre

_OPINION = (
    r"opinions?|op-?eds?|commentary|comment|commentisfree|editorials?|columns?|columnists?|voices|viewpoints?"
    r"|opinionista|letters|leaders|debate"
)
_ROUNDUP = r"live|live-?blog|live-news|live-updates|briefings?|newsletters?|digest|galler(?:y|ies)|in-?pictures|photos"
_OPINION_LABEL = re.compile(rf"{_OPINION}|OpinionNewsArticle|ReviewNewsArticle", re.IGNORECASE)
_ROUNDUP_LABEL = re.compile(rf"{_ROUNDUP}|LiveBlogPosting", re.IGNORECASE)
_OPINION_TITLE = re.compile(
    rf"^(?:{_OPINION})\s*[:|]|[|ǀ–-]\s*(?:opinion|comment|editorial|letters|view)$|^the \w+ view on", re.IGNORECASE
)
_ROUNDUP_TITLE = re.compile(
    r"\blive(?: updates?| blog|:)|^live\s*[|–-]|[-–—|] (?:live|in pictures|in photos)$|\bas it happened\b"
    r"|\b(?:morning|evening|daily|weekly|news|(?:mon|tues|wednes|thurs|fri)day) (?:digest|round-?up|wrap)\b"
    r"|\b(?:morning|evening|(?:mon|tues|wednes|thurs|fri)day) briefing\s*(?:[:|]|$)"
    r"|\b(?:\d+|five|ten) things (?:you need )?to know (?:today|this|for|on)\b"
    r"|\btop (?:\d+ )?(?:news|stories|headlines)\b"
    r"|\bnews in brief\b|^(?:in )?(?:pictures|photos|gallery):|\bwhat the papers say\b|\bnews summary at\b",
    re.IGNORECASE,
)
_NEWS_LABEL = re.compile(r"news|world|national|breaking-?news|(?:Reportage)?NewsArticle", re.IGNORECASE)
_LEISURE_SECTION = re.compile(
    r"(?:sports?|football|soccer|cricket|rugby|nfl|nba|tennis|boxing|golf|entertainment|showbiz|tvshowbiz|celebrity"
    r"|tv|movies?|films?|music)\b",
    re.IGNORECASE,
)
_NON_SECTION_SEGMENTS = {
    "article",
    "articles",
    "story",
    "stories",
    "content",
    "amp",
    "english",
    "news",
    "post",
    "html",
}


def detect_genre(url: str | None, title: str, labels: list[str], is_dispatch: bool) -> Genre:
    """`labels` are the page's declared types and section. `is_dispatch` means it has a dateline or agency credit."""
    labels = [*labels, *_get_parent_segments(url)]
    if _ROUNDUP_TITLE.search(title) or any(map(_ROUNDUP_LABEL.fullmatch, labels)):
        return Genre.LIVE_OR_DIGEST
    if _OPINION_TITLE.search(title) or any(map(_OPINION_LABEL.fullmatch, labels)):
        return Genre.OPINION
    return Genre.NEWS if is_dispatch or any(map(_NEWS_LABEL.fullmatch, labels)) else Genre.UNKNOWN


def is_leisure_section(section: str | None) -> bool:
    return bool(_LEISURE_SECTION.match(section or ""))


def find_section_in_url(url: str | None) -> str | None:
    names = (name for name in _get_parent_segments(url) if re.fullmatch(r"[a-z]{3,15}(?:-[a-z]{2,12})?", name))
    return next((name.replace("-", " ").capitalize() for name in names if name not in _NON_SECTION_SEGMENTS), None)


def _get_parent_segments(url: str | None) -> list[str]:
    return urlsplit(url or "").path.lower().strip("/").split("/")[:-1]
