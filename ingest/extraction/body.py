"""Extracts an article's paragraphs with trafilatura or, if the outlet is configured for it, newspaper."""

from collections.abc import Iterator

import trafilatura
from lxml import etree
from lxml.html import HtmlElement

from ingest.outlets import Extractor
from nlp.characters import normalize_line
from nlp.paragraphs import BLOCK_QUOTE

_BLOCK_TAGS = {"p", "head", "quote", "list", "item", "table", "row", "div", "lb", "ab"}
_NON_CONTENT_TAGS = ("style", "svg", "nav", "figcaption", "button", "select", "template")
_CAPTIONS = etree.XPath("(//p | //div | //span)[contains(@class, 'caption') or contains(@class, 'Caption')]")
_CONSENT_DIALOGS = etree.XPath(
    "//div[@role='dialog' or @role='alertdialog' or @aria-modal='true' or contains(@id, 'onetrust')"
    " or contains(@id, 'didomi') or contains(@id, 'Cookiebot') or contains(@id, 'cookie') or contains(@id, 'consent')"
    " or contains(@class, 'cookie-') or contains(@class, 'consent-')][not(.//article or .//h1)]"
)


def extract_body_text(page: HtmlElement, extractor: Extractor) -> str:
    """Return the body, one paragraph per line. Mutates `page`."""
    etree.strip_elements(page, *_NON_CONTENT_TAGS, with_tail=False)
    for dialog in _CONSENT_DIALOGS(page):
        dialog.drop_tree()
    if extractor is Extractor.NEWSPAPER:
        return _extract_with_newspaper(page)
    quotations = [normalize_line(" ".join(quote.itertext())).replace(" ", "") for quote in page.iter("blockquote")]
    excluded_lines = _find_teasers_and_captions(page)
    document = trafilatura.bare_extraction(page, include_comments=False)
    if not isinstance(document, trafilatura.settings.Document):
        return ""
    lines = (normalize_line(line) for line in "".join(_iter_text_fragments(document.body)).split("\n"))
    return "\n".join(_mark_block_quote(line, quotations) for line in lines if line and line not in excluded_lines)


def _find_teasers_and_captions(page: HtmlElement) -> set[str]:
    """Return the lines to exclude. Removing their elements from `page` would change which body is selected."""
    links = (normalize_line(link.text_content()) for link in page.iter("a"))
    teasers = {text for text in links if text.count(" ") >= 3 and not text.endswith((".", '."', ".”"))}
    captions = (normalize_line(caption.text_content()) for caption in _CAPTIONS(page))
    return teasers.union(captions)


def _iter_text_fragments(element: etree._Element) -> Iterator[str]:
    separator = "\n" if element.tag in _BLOCK_TAGS else " " if element.tag == "cell" else ""
    yield separator + (element.text or "").replace("\n", " ")
    for child in element:
        yield from _iter_text_fragments(child)
    yield separator + (element.tail or "").replace("\n", " ")


def _mark_block_quote(line: str, quotations: list[str]) -> str:
    # Match against the page's blockquotes, since trafilatura's fallback extractors drop that element.
    compact_line = line.replace(" ", "")
    is_quoted = any(compact_line in quote if len(compact_line) > 20 else compact_line == quote for quote in quotations)
    return BLOCK_QUOTE + line if is_quoted else line


def _extract_with_newspaper(page: HtmlElement) -> str:
    import newspaper  # slow to import, and seldom chosen

    # `fulltext` neither downloads images nor consults a suffix list, as `Article` does.
    return str(newspaper.fulltext(etree.tostring(page, encoding="unicode", method="html")))
