"""Splits text into non-overlapping segments, since spans and quotations can overlap and HTML elements cannot."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from app.schemas.responses import DiffSegment, SpanItem, TextRange


class Segment(NamedTuple):
    text: str
    span: SpanItem | None
    is_quoted: bool


def split_highlights(text: str, offset: int, spans: Sequence[SpanItem], quotes: Sequence[TextRange]) -> list[Segment]:
    """`text` starts at `offset` in the text that the spans and quotes index."""
    boundaries = {
        offset,
        offset + len(text),
        *(boundary for part in (*spans, *quotes) for boundary in (part.start, part.end)),
    }
    return [
        Segment(
            text[start - offset : end - offset],
            next((span for span in spans if span.start <= start < span.end), None),
            any(quote.start <= start < quote.end for quote in quotes),
        )
        for start, end in pairwise(sorted(boundaries))
    ]


def group_notes(spans_by_sentence: Iterable[Sequence[SpanItem]]) -> list[list[SpanItem]]:
    """Return one group of spans for each sentence's combination of technique, voice and speaker."""
    notes: list[list[SpanItem]] = []
    for spans in spans_by_sentence:
        groups: defaultdict[object, dict[str, SpanItem]] = defaultdict(dict)
        for span in spans:
            if span.technique or not any(_is_inside(span, other) for other in spans):
                groups[span.technique, span.voice, span.speaker].setdefault(span.text, span)
        notes += (list(group.values()) for group in groups.values())
    return notes


def _is_inside(span: SpanItem, other: SpanItem) -> bool:
    """Of equal extents, an unnamed span is inside a named one."""
    is_smaller = span.end - span.start < other.end - other.start or bool(other.technique)
    return is_smaller and other.start <= span.start and span.end <= other.end


def split_matches(text: str, matches: Sequence[tuple[int, int]]) -> list[tuple[str, bool]]:
    """Split `text` at the boundaries of `matches`, and return (segment, is_match) pairs."""
    boundaries = sorted({0, len(text), *(boundary for match in matches for boundary in match)})
    return [(text[start:end], any(low <= start < high for low, high in matches)) for start, end in pairwise(boundaries)]


def add_separators(segments: Sequence[DiffSegment]) -> list[tuple[str, DiffSegment]]:
    """Pair each segment with a space where it would otherwise join the previous segment's word, or else with ""."""
    pairs = [("", segment) for segment in segments[:1]]
    for previous, segment in pairwise(segments):
        if segment.side == "both":
            needs_space = segment.text[0].isalnum()
        else:
            needs_space = previous.side == "both" and previous.text[-1].isalnum()
        pairs.append((" " if needs_space else "", segment))
    return pairs
