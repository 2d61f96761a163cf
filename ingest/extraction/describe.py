"""Builds the stored article from a raw title and body, for both pages and article files."""

from collections.abc import Sequence

from ingest.article import MAX_TITLE_CHARS, Content
from ingest.extraction.credits import find_agency_credit, find_byline, has_dateline
from ingest.extraction.genre import detect_genre, find_section_in_url
from ingest.reasons import Reason
from nlp.boilerplate import strip_boilerplate
from nlp.characters import normalize_line


def build_content(
    url: str | None,
    title: str,
    raw_text: str,
    byline: str | None = None,
    section: str | None = None,
    type_labels: Sequence[str] = (),
) -> Content:
    title = normalize_line(title)[:MAX_TITLE_CHARS]
    # Detect credits first, since `strip_boilerplate` removes copyright lines.
    lines = [line.strip() for line in raw_text.splitlines() if line.strip()]
    byline = byline or find_byline(lines)
    agency = find_agency_credit(byline, lines)
    text = strip_boilerplate(raw_text)
    text = "\n".join(line for line in text.split("\n") if line != title) or text
    return Content(
        title=title,
        text=text,
        reason=None if text else Reason.NO_TEXT,
        byline=byline,
        agency=agency,
        section=section or find_section_in_url(url),
        genre=detect_genre(url, title, [*type_labels, section or ""], bool(agency) or has_dateline(lines)),
    )
