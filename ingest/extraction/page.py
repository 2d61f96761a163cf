"""Extracts the article from one downloaded page."""

from dataclasses import replace

from lxml import etree, html
from w3lib.encoding import html_to_unicode

from ingest.article import Content
from ingest.extraction.body import extract_body_text
from ingest.extraction.describe import build_content
from ingest.extraction.interstitials import detect_interstitial
from ingest.extraction.metadata import read_metadata
from ingest.outlets import Extractor
from ingest.reasons import Reason
from ingest.urls import resolve_url
from nlp.paragraphs import MAX_TEXT_CHARS

# lxml rejects these bytes in a tree, which would fail the whole page.
_CONTROL_BYTES = bytes([*range(9), 11, 12, *range(14, 32)])
_PARSER = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, collect_ids=False)


def extract_content(
    body: bytes,
    url: str | None = None,
    content_type: str | None = None,
    extractor: Extractor = Extractor.TRAFILATURA,
) -> Content:
    _, markup = html_to_unicode(content_type, body)
    try:
        page = html.document_fromstring(markup.encode().translate(None, _CONTROL_BYTES), _PARSER)
    except etree.ParserError:
        return Content(reason=Reason.NOT_AN_ARTICLE)
    metadata = read_metadata(page)
    canonical_url = resolve_url(metadata.canonical_url, url)
    etree.strip_elements(page, "script", "style", with_tail=False)
    page_text = " ".join(page.itertext())
    text = extract_body_text(page, extractor)

    reason = detect_interstitial(metadata.title, text, page_text, metadata.is_paid)
    if reason and reason is not Reason.PAYWALL:
        return Content(reason=reason)  # the title belongs to the interstitial
    content = build_content(
        url or canonical_url, metadata.title, text, metadata.byline, metadata.section, metadata.type_labels
    )
    if len(content.text) > MAX_TEXT_CHARS:
        reason = Reason.TOO_LARGE
    return replace(
        content,
        text="" if reason is Reason.TOO_LARGE else content.text,
        reason=reason or content.reason,
        published=metadata.published,
        canonical_url=canonical_url,
        image_url=resolve_url(metadata.image_url, url),
    )
