"""Selects from a `Document` the sentences, spans and quotations that are shown beside a score."""

from nlp.document import Annotations, Document, Voice
from nlp.paragraphs import Extent
from scoring.text.assessment import Assessment, Sentence, Span


def collect_evidence(document: Document) -> Assessment:
    """Return an `Assessment` that has no score yet."""
    sentences = [sentence for sentence in document.sentences if not sentence.is_boilerplate]
    slants = [sentence.slant if sentence.voice is Voice.OWN else 0.0 for sentence in sentences]
    total_slant = sum(slants) or 1
    return Assessment(
        sentences=[
            Sentence(sentence.start, sentence.end, sentence.score, sentence.voice, round(slant / total_slant, 3))
            for sentence, slant in zip(sentences, slants, strict=True)
        ],
        spans=_collect_spans(document),
        quotes=[Extent(item.start, item.end) for item in document.attributions if item.is_direct],
        headline_spans=_collect_spans(document.headline),
    )


def _collect_spans(annotations: Annotations) -> list[Span]:
    spans = []
    for span in annotations.spans:
        attribution = None if span.voice is Voice.OWN else annotations.get_attribution(span.start)
        speaker = attribution.speaker if attribution else None
        spans.append(Span(span.start, span.end, span.technique, span.confidence, span.voice, span.is_named, speaker))
    return spans
