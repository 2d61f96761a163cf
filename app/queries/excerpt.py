"""Builds an article's public sentences for the pages and the API."""

from bisect import bisect_right

from app.excerpt_policy import select_public_indexes
from app.schemas.responses import PublicSentence, SpanItem, TextRange
from nlp.document import Voice
from nlp.paragraphs import BLOCK_QUOTE, Extent, split_paragraphs
from nlp.sentences import split_sentences
from scoring.text.assessment import Assessment, Span


def build_public_sentences(text: str, assessment: Assessment, full_text: bool) -> list[PublicSentence]:
    """An unscored article has no public sentences: a provisional selection could exceed the budget."""
    extents = get_sentence_extents(text, assessment)
    public_indexes = range(len(extents)) if full_text else select_public_indexes(text, assessment)
    lines = split_paragraphs(text)
    line_starts = [line.start for line in lines]
    sentences = []
    for index in public_indexes:
        extent = extents[index]
        scored = assessment.sentences[index] if assessment.sentences else None
        paragraph = bisect_right(line_starts, extent.start) - 1
        sentences.append(
            PublicSentence(
                **extent._asdict(),
                text=extent.of(text),
                score=scored.score if scored else None,
                voice=scored.voice if scored else None,
                weight=scored.weight if scored else 0,
                spans=[
                    build_span_item(text, span) for span in assessment.spans if extent.start <= span.start < extent.end
                ],
                quotes=[
                    TextRange(start=max(quote.start, extent.start), end=min(quote.end, extent.end))
                    for quote in assessment.quotes
                    if quote.overlap(extent)
                ],
                paragraph=paragraph,
                in_block_quote=text.startswith(BLOCK_QUOTE, line_starts[paragraph]),
                follows_gap=index > 0 and index - 1 not in public_indexes,
            )
        )
    return sentences


def get_public_extents(text: str, assessment: Assessment, full_text: bool) -> list[Extent]:
    extents = get_sentence_extents(text, assessment)
    return extents if full_text else [extents[index] for index in select_public_indexes(text, assessment)]


def get_sentence_extents(text: str, assessment: Assessment) -> list[Extent]:
    scored = [Extent(sentence.start, sentence.end) for sentence in assessment.sentences]
    return scored or split_sentences(text, split_paragraphs(text))


def build_span_item(text: str, span: Span) -> SpanItem:
    return SpanItem(
        start=span.start,
        end=span.end,
        text=text[span.start : span.end],
        technique=span.technique if span.is_named else None,
        confidence=span.confidence,
        voice=span.voice,
        quoted=span.voice is Voice.QUOTED,
        speaker=span.speaker,
    )
