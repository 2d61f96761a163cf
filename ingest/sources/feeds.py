"""Links from an outlet's RSS or Atom feed, news sitemap, or index of sitemaps."""

import asyncio
import gzip
import html
import io
import re
import zlib
from dataclasses import dataclass, field
from datetime import datetime

import feedparser
from lxml import etree

from ingest.article import Link, Via
from ingest.dates import try_parse_time
from ingest.http.client import Client, Response
from ingest.http.errors import FetchError
from ingest.http.limits import MAX_PAGE_BYTES
from ingest.reasons import Reason
from ingest.urls import clean_url, resolve_url

MAX_SITEMAPS = 10
"""The maximum number of sitemaps read from an index, newest first."""

_SITEMAP = re.compile(rb"<(?:\w+:)?(?:urlset|sitemapindex)[\s>/]")


@dataclass
class Feed:
    links: list[Link] = field(default_factory=list)
    sitemaps: list[str] = field(default_factory=list)
    error: FetchError | None = None
    """Set if a sitemap failed or was truncated. `links` still holds the links that were read."""


async def fetch_feed(client: Client, url: str, now: datetime) -> Feed:
    """Raises FetchError."""
    feed = await _fetch_document(client, url, now)
    for sitemap in feed.sitemaps[:MAX_SITEMAPS]:
        try:
            feed.links += (await _fetch_document(client, sitemap, now)).links
        except FetchError as error:
            feed.error = error
    return feed


async def _fetch_document(client: Client, url: str, now: datetime) -> Feed:
    response = await client.get(url)
    try:
        return await asyncio.to_thread(parse_feed, response, now)
    except FetchError:
        raise
    except Exception as error:  # the parsers raise many types on bad input, and one feed must not abort a run
        raise FetchError(Reason.NOT_AN_ARTICLE, f"the feed cannot be parsed: {error!r}") from error


def parse_feed(response: Response, now: datetime) -> Feed:
    body = _decompress_gzip(response.body) if response.body.startswith(b"\x1f\x8b") else response.body
    if _SITEMAP.search(body[:4000]):
        return _parse_sitemap(body, now)
    # Pass a stream: feedparser would try to open bytes as a file name.
    parsed = feedparser.parse(
        io.BytesIO(body),
        response_headers={"content-type": response.content_type or "application/xml"},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    if not parsed.entries and (not parsed.get("version") or "SAX" in type(parsed.get("bozo_exception")).__name__):
        raise FetchError(Reason.NOT_AN_ARTICLE, "the response is not a readable RSS, Atom or sitemap file")
    return Feed([link for entry in parsed.entries if (link := _parse_entry(entry, response.url, now))])


def _parse_entry(entry: feedparser.FeedParserDict, feed_url: str, now: datetime) -> Link | None:
    url = resolve_url(entry.get("feedburner_origlink") or entry.get("link"), feed_url)
    title = entry.get("title", "")
    if "html" in entry.get("title_detail", {}).get("type", ""):
        title = html.unescape(re.sub(r"</?(?:i|em|b|strong|span|cite)>", "", title))
    # Bypass `entry.get`, which falls back to `published` when `updated` is missing.
    published, updated = (try_parse_time(dict.get(entry, name)) for name in ("published", "updated"))
    return Link(url, Via.FEED, title, now, published or updated, updated if published else None) if url else None


def _parse_sitemap(body: bytes, now: datetime) -> Feed:
    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True)
    root = etree.fromstring(body.strip(), parser)
    if root is None:
        raise FetchError(Reason.NOT_AN_ARTICLE, "the sitemap is not XML")
    feed = Feed()
    newest_first = sorted(root.iterfind("{*}sitemap"), key=lambda node: node.findtext("{*}lastmod", ""), reverse=True)
    feed.sitemaps = [node.findtext("{*}loc", "").strip() for node in newest_first]
    for node in root.iterfind("{*}url"):
        url = clean_url(node.findtext("{*}loc", ""))
        language = node.findtext("{*}news/{*}publication/{*}language", "").strip().lower() or "en"
        published = try_parse_time(node.findtext("{*}news/{*}publication_date") or node.findtext("{*}lastmod"))
        # An undated entry of a plain sitemap may be any page from any year.
        if url and language.startswith("en") and (published or node.find("{*}news") is not None):
            title = html.unescape(node.findtext("{*}news/{*}title", ""))
            feed.links.append(Link(url, Via.FEED, title, now, published))
    if any(error.type_name == "ERR_TAG_NOT_FINISHED" for error in parser.error_log):
        feed.error = FetchError(Reason.SERVER_ERROR, "the sitemap is truncated")
    return feed


def _decompress_gzip(body: bytes) -> bytes:
    try:
        decompressed = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_PAGE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise FetchError(Reason.SERVER_ERROR, f"the gzip file is damaged: {error}") from error
    if len(decompressed) > MAX_PAGE_BYTES:
        raise FetchError(Reason.TOO_LARGE, f"larger than the limit of {MAX_PAGE_BYTES / 1e6:g} MB")
    return decompressed
