"""From the encoder's probabilities to a `Document`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from nlp.channels import SLANT_CAUSES
from nlp.document import (
    Annotations,
    Attribution,
    Document,
    DocumentScores,
    Entity,
    Genre,
    Sentence,
    Span,
    Voice,
    VoiceRun,
)
from nlp.encoder import Predictions
from nlp.entities import Mention, decode_mentions
from nlp.paragraphs import Extent
from nlp.parsing import ParsedText
from nlp.runs import find_runs, to_slice
from nlp.selector import Selectors
from nlp.sources import MIN_LINK_PROBABILITY, LinkCandidates
from nlp.spans import SentenceDecoder
from nlp.speakers import SpeakerCandidates, SpeakerResolver
from nlp.thresholds import Thresholds
from nlp.tokens import is_word
from nlp.voices import MIN_REPORTED_WORDS, OWN, QUOTED, VOICES, VoiceCodes, decode_voices


def decode_document(
    parsed: ParsedText, predictions: Predictions, thresholds: Thresholds, selectors: Selectors, version: str
) -> Document:
    sentences = [Sentence(*extent, True, Voice.UNCLEAR, 0.0, 0.0, 0.0, 0.0) for extent in parsed.boilerplate]
    if not parsed.tokens:
        return Document(version=version, sentences=_select(sentences, parsed.body_offset, len(parsed.text)))
    voices = decode_voices(parsed, predictions)
    decoder = SentenceDecoder(parsed, predictions, voices, thresholds)
    spans = []
    for sentence, sentence_spans in map(decoder.decode_sentence, range(len(parsed.sentences))):
        sentences.append(sentence)
        spans += sentence_spans
    mentions = decode_mentions(parsed, predictions, thresholds.sentiment)
    attributions = _decode_attributions(parsed, predictions, voices, mentions, selectors, thresholds.speaker)
    voice_runs = [
        VoiceRun(*parsed.get_extent(run), VOICES[voices[run.start]])
        for run in find_runs(voices != OWN, np.append(True, np.diff(voices) != 0) | _mark_body_start(parsed))
    ]
    headline, body = (
        Annotations(
            sentences=_select(sentences, *bounds),
            spans=_select(spans, *bounds),
            attributions=tuple(_rebase_source(item, *bounds) for item in _select(attributions, *bounds)),
            entities=_select((mention.entity for mention in mentions), *bounds),
            voice_runs=_select(voice_runs, *bounds),
        )
        for bounds in ((0, parsed.body_offset), (parsed.body_offset, len(parsed.text)))
    )
    biases = [sentence.bias for sentence in body.sentences if not sentence.is_boilerplate]
    channels = ("slant", "opinion", "public_matter", *SLANT_CAUSES)
    return Document(
        version=version,
        sentences=body.sentences,
        spans=body.spans,
        attributions=body.attributions,
        entities=body.entities,
        voice_runs=body.voice_runs,
        headline=headline,
        genre=max(Genre, key=predictions.get_document_channel),
        scores=DocumentScores(
            bias=round(fmean(biases or [0]), 4),
            **{name: round(predictions.get_document_channel(name), 4) for name in channels},
        ),
    )


def _decode_attributions(
    parsed: ParsedText,
    predictions: Predictions,
    voices: VoiceCodes,
    mentions: Sequence[Mention],
    selectors: Selectors,
    speaker_threshold: float,
) -> list[Attribution]:
    candidates = LinkCandidates(parsed, predictions, voices)
    starts_body, starts_voice = _mark_body_start(parsed), np.append(True, np.diff(voices) != 0)
    links: list[tuple[range, range | None, bool]] = []
    for segment in candidates.segments:
        source = selectors.source.select_candidate(*candidates.find_candidates(segment), MIN_LINK_PROBABILITY)
        # The quoted and the reported parts of a segment share its source, but are separate attributions.
        for run in find_runs(np.ones(len(segment), bool), starts_voice[to_slice(segment)], segment.start):
            is_direct = bool(voices[run.start] == QUOTED)
            if (
                not is_direct
                and sum(is_word(token.text) for token in parsed.tokens[to_slice(run)]) < MIN_REPORTED_WORDS
            ):
                continue
            is_adjacent = links and links[-1][0].stop == run.start and not starts_body[run.start]
            start = links.pop()[0].start if is_adjacent and links[-1][1:] == (source, is_direct) else run.start
            links.append((range(start, run.stop), source, is_direct))
    resolver = SpeakerResolver(
        SpeakerCandidates(parsed, predictions, mentions), voices, selectors.speaker, speaker_threshold
    )
    linked_sources = {source for _, source, _ in links}
    speakers = resolver.resolve_sources([source for source in candidates.sources if source in linked_sources])
    return [
        Attribution(*parsed.get_extent(segment), is_direct, parsed.get_extent(source), speakers[source])
        if source
        else Attribution(*parsed.get_extent(segment), is_direct, None, None)
        for segment, source, is_direct in links
    ]


def _mark_body_start(parsed: ParsedText) -> np.ndarray:
    return np.arange(len(parsed.tokens)) == parsed.starts.searchsorted(parsed.body_offset)


def _select[T: (Sentence, Span, Attribution, Entity, VoiceRun)](
    items: Iterable[T], start: int, end: int
) -> tuple[T, ...]:
    """Return the items between the offsets, sorted, with their own offsets counted from `start`."""
    inside = sorted((item for item in items if start <= item.start < end), key=lambda item: item.start)
    return tuple(replace(item, start=item.start - start, end=item.end - start) for item in inside)


def _rebase_source(attribution: Attribution, start: int, end: int) -> Attribution:
    """A source in the headline has no offsets in the body, nor the reverse. Its speaker is kept."""
    source = attribution.source
    is_inside = source is not None and start <= source.start < end
    return replace(
        attribution, source=Extent(source.start - start, source.end - start) if source and is_inside else None
    )
