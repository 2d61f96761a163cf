"""Serializes one page of a list as an Atom feed."""

from datetime import UTC, datetime
from typing import Any, NamedTuple
from urllib.parse import urlencode
from xml.etree.ElementTree import Element, SubElement, tostring

from fastapi import Request

from app.clock import get_midnight
from app.schemas.outlets import OutletItem
from app.schemas.responses import ArticleItem, EventItem, Listing
from app.schemas.spans import QuotableSpan
from app.schemas.trends import TrendPoint
from nlp.characters import normalize_line
from web.formatting import format_count, format_percent, format_score

_UNDATED = datetime.fromtimestamp(0, UTC)


class Entry(NamedTuple):
    path: str
    title: str
    updated: datetime
    summary: str
    author: str = "Slantwise"


def serialize_atom(request: Request, name: str, listing: Listing[Any]) -> bytes:
    parameters = [
        (key, value) for key, value in request.query_params.multi_items() if value and key not in ("format", "cursor")
    ]
    entries = [_build_entry(item, parameters) for item in listing.items]
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    title = ", ".join([f"Slantwise: {name}", *(f"{key} {value}" for key, value in parameters)])
    updated = max((entry.updated for entry in entries), default=_UNDATED)
    _add_text_elements(
        feed, id=str(request.url.remove_query_params("cursor")), title=title, updated=updated.isoformat()
    )
    _add_text_elements(SubElement(feed, "author"), name="Slantwise")
    for relation, url in (("self", str(request.url)), ("next", listing.next)):
        if url:
            SubElement(feed, "link", rel=relation, href=normalize_line(url))
    for entry in entries:
        url, element = f"{request.base_url}{entry.path}", SubElement(feed, "entry")
        _add_text_elements(element, id=url, title=entry.title, updated=entry.updated.isoformat(), summary=entry.summary)
        _add_text_elements(SubElement(element, "author"), name=entry.author)
        SubElement(element, "link", href=url)
    return bytes(tostring(feed, "utf-8", xml_declaration=True))


def _build_entry(item: object, filters: list[tuple[str, str]]) -> Entry:
    match item:
        case ArticleItem():
            score_summary = "Not scored." if item.score is None else f"{item.band}, {format_score(item.score)}."
            summary = " ".join(filter(None, (score_summary, item.snippet, item.correction)))
            return Entry(f"articles/{item.id}", item.title, item.corrected_at or item.published, summary, item.credit)
        case EventItem():
            summary = f"{format_count(item.article_count, 'article')} from {format_count(item.outlet_count, 'outlet')}."
            return Entry(f"events/{item.id}", item.headline, item.last_published, summary)
        case QuotableSpan():
            path = f"articles/{item.article_id}?span={item.start}#at-{item.sentence_start}"
            return Entry(path, f"“{item.text}”", item.published, item.sentence, item.outlet)
        case OutletItem():
            return Entry(f"outlets/{item.id}", item.name, _UNDATED, format_count(item.article_count, "article"))
        case TrendPoint():
            summary = (
                "Nothing collected."
                if item.share is None
                else f"{item.count} of {item.out_of}, {format_percent(item.share)}."
            )
            return Entry(f"trends?{urlencode(filters)}#{item.date}", str(item.date), get_midnight(item.date), summary)
    raise TypeError(type(item))


def _add_text_elements(parent: Element, **children: str) -> None:
    for name, text in children.items():
        SubElement(parent, name).text = normalize_line(text)  # also strips characters that are invalid in XML
