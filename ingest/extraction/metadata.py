"""Reads a page's metadata from JSON-LD and meta tags."""

import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import product
from typing import Any

from lxml.html import HtmlElement

from ingest.dates import is_bare_date, try_parse_time
from nlp.characters import normalize_line

_TIME_TAGS = (
    "article:published_time", "og:article:published_time", "og:published_time", "datepublished",
    "parsely-pub-date", "pubdate", "publishdate", "publish-date", "publish_date", "article.published",
    "dcterms.issued", "dc.date.issued", "dcterms.created", "sailthru.date", "dcterms.date", "dc.date", "date",
)  # fmt: skip
_ARTICLE_TYPE = re.compile(r"Article$|Posting$|^Report$|^Review$")
_SITE_SUFFIX = re.compile(r"\s+(?:[|·•»]|::)\s+[^|·•»]{1,45}$")


@dataclass(frozen=True)
class Metadata:
    title: str
    published: datetime | None
    canonical_url: str | None
    image_url: str | None
    byline: str | None
    section: str | None
    type_labels: list[str]
    """schema.org types and similar labels, used to detect the genre."""
    is_paid: bool


def read_metadata(page: HtmlElement) -> Metadata:
    tags = _read_meta_tags(page)
    json_ld = _find_json_ld_article(page)
    authors = (
        _extract_names(json_ld.get("author")) or _extract_names([tags.get("author"), tags.get("article:author")])[:1]
    )
    sections = _extract_names(json_ld.get("articleSection")) or _extract_names(
        tags.get("article:section", tags.get("section"))
    )
    labels = [tags.get("article:content_type"), tags.get("article.type"), json_ld.get("genre")]
    is_opinion = tags.get("article:opinion", "").lower() == "true"
    return Metadata(
        title=_select_title(page, tags, json_ld),
        published=_select_publication_time(page, tags, json_ld),
        canonical_url=next(iter(page.xpath("//link[@rel='canonical']/@href")), None) or tags.get("og:url"),
        image_url=tags.get("og:image") or tags.get("twitter:image") or _extract_image_url(json_ld.get("image")),
        byline=re.sub(r"(?i)^by:?\s+", "", ", ".join(authors))[:300] or None,
        section=sections[0][:100] if sections else None,
        type_labels=_extract_names([json_ld.get("@type"), *labels, "opinion" if is_opinion else None]),
        is_paid=str(json_ld.get("isAccessibleForFree")).lower() == "false"
        or tags.get("article:content_tier") == "locked",
    )


def _read_meta_tags(page: HtmlElement) -> dict[str, str]:
    tags: dict[str, str] = {}
    for tag in page.iter("meta"):
        for attribute in ("property", "name", "itemprop"):
            if (name := tag.get(attribute)) and (content := normalize_line(tag.get("content", ""))):
                tags.setdefault(name.lower(), content)
    return tags


def _find_json_ld_article(page: HtmlElement) -> dict[str, Any]:
    """Return the page's first JSON-LD article, with its authors' references resolved."""
    nodes: list[dict[str, Any]] = []
    for script in page.xpath("//script[contains(@type, 'ld+json')]/text()"):
        try:
            nodes += _iter_nodes(json.loads(script, strict=False))
        except ValueError, RecursionError:
            continue
    articles = [node for node in nodes if any(map(_ARTICLE_TYPE.search, _extract_names(node.get("@type"))))]
    article = next(iter(articles), None) or next((node for node in nodes if "datePublished" in node), {})
    by_id = {str(node["@id"]): node for node in nodes if "@id" in node and "name" in node}
    authors = [
        by_id.get(str(author.get("@id")), author) if isinstance(author, dict) else author
        for author in _flatten_to_list(article.get("author"))
    ]
    return {**article, "author": authors}


def _iter_nodes(value: Any) -> Iterator[dict[str, Any]]:
    for node in _flatten_to_list(value):
        if isinstance(node, dict):
            yield node
            yield from _iter_nodes(node.get("@graph"))
            yield from _iter_nodes(node.get("mainEntity"))


def _flatten_to_list(value: Any) -> list[Any]:
    if isinstance(value, list):
        return [item for entry in value for item in _flatten_to_list(entry)]
    return [] if value is None else [value]


def _extract_names(value: Any) -> list[str]:
    """Return the distinct names in a JSON-LD value, which may be a string, a node or a list of either."""
    raw_names = (item.get("name") if isinstance(item, dict) else item for item in _flatten_to_list(value))
    names = (normalize_line(html.unescape(name)) for name in raw_names if isinstance(name, str))
    return list(dict.fromkeys(name for name in names if name and not name.startswith("http")))


def _extract_image_url(value: Any) -> str | None:
    urls = (item.get("url") if isinstance(item, dict) else item for item in _flatten_to_list(value))
    return next((url for url in urls if isinstance(url, str)), None)


def _select_title(page: HtmlElement, tags: dict[str, str], json_ld: dict[str, Any]) -> str:
    declared = _extract_names([json_ld.get("headline"), tags.get("og:title"), tags.get("twitter:title")])
    declared += _extract_names(page.findtext(".//title"))
    site_name = tags.get("og:site_name", "")
    headings = [text for h1 in page.iter("h1") if (text := normalize_line(h1.text_content())) and text != site_name]
    # A matching <h1> identifies the headline and separates it from the site name.
    for title, heading in product(declared[:2], headings):
        if title.startswith(heading) and re.match(r"$|\s+[-–—|·•»:]", title[len(heading) :]):
            return heading
    title = next((title for title in declared + headings if title != site_name), "")
    title = re.sub(rf"\s+[-–—]\s+{re.escape(site_name)}$", "", title)
    # In "Opinion | The toll is wrong", the label comes first.
    return stripped_title if len(stripped_title := _SITE_SUFFIX.sub("", title)) > len(title) / 2 else title


def _select_publication_time(page: HtmlElement, tags: dict[str, str], json_ld: dict[str, Any]) -> datetime | None:
    candidates = [*_extract_names(json_ld.get("datePublished")), *(tags[name] for name in _TIME_TAGS if name in tags)]
    candidates += page.xpath("(//*[@itemprop='datePublished']/@datetime | //article//time/@datetime)[1]")
    # Prefer a value with an explicit time zone, then one with a time of day.
    candidates.sort(key=lambda candidate: not re.search(r":\d\d(?:\.\d+)? ?(?:[A-Z]{1,4}|[+-]\d\d:?\d\d)$", candidate))
    times = [timestamp for candidate in candidates if (timestamp := try_parse_time(candidate))]
    exact = (timestamp for timestamp in times if not is_bare_date(timestamp) and abs(timestamp - times[0]).days < 2)
    return next(exact, times[0]) if times else None
