"""Scores each sentence, and finds the loaded words of those that are flagged."""

from collections.abc import Iterator
from heapq import nlargest

import numpy as np

from nlp.document import FLAG_THRESHOLD, Sentence, Span, Voice
from nlp.encoder import Predictions, Probabilities
from nlp.parsing import ParsedText
from nlp.runs import find_runs, to_slice
from nlp.techniques import TECHNIQUES
from nlp.thresholds import Thresholds, calibrate_probability
from nlp.tokens import NAME, is_word
from nlp.voices import OWN, VOICES, VoiceCodes

MIN_BOILERPLATE_PROBABILITY = 0.7
MIN_SPAN_PROBABILITY = 0.2
MAX_RUN_COUNT = 10
"""For one channel in one sentence. It bounds the cost of a very long sentence."""
EDGE_SHARE = 0.5
"""A span extends while the probability stays above this share of the sentence's peak."""

# A highlight that ends on one of these looks cut in mid-phrase.
_FUNCTION_WORDS = frozenset("a an and as at by for from his in is its of on or that the their to was were with".split())  # noqa: SIM905


class SentenceDecoder:
    def __init__(
        self, parsed: ParsedText, predictions: Predictions, voices: VoiceCodes, thresholds: Thresholds
    ) -> None:
        self._parsed, self._predictions, self._voices, self._thresholds = parsed, predictions, voices, thresholds
        self._techniques = predictions.get_technique_probabilities()
        self._is_word = np.array([is_word(token.text) for token in parsed.tokens], bool)
        # A name alone is never loaded wording.
        self._can_be_peak = self._is_word & np.array([token.text != NAME for token in parsed.tokens], bool)
        self._starts_voice = np.append(True, (voices[1:] == OWN) != (voices[:-1] == OWN))

    def decode_sentence(self, index: int) -> tuple[Sentence, list[Span]]:
        extent, tokens = self._parsed.sentences[index], self._parsed.get_sentence_tokens(index)
        slant = self._get_calibrated("slanted", index, self._thresholds.slanted)
        loaded = self._get_calibrated("loaded", index, self._thresholds.loaded)
        bias = round(float(self._predictions.get_sentence_channel("biased")[index]), 3)
        is_headline = extent.start < self._parsed.body_offset
        if (
            not is_headline
            and self._predictions.get_sentence_channel("boilerplate")[index] >= MIN_BOILERPLATE_PROBABILITY
        ):
            return Sentence(*extent, True, Voice.UNCLEAR, 0.0, 0.0, 0.0, 0.0), []
        evidence = self._predictions.get_token_channel("slant_span" if slant >= FLAG_THRESHOLD else "technique_span")
        peak_runs = self._find_peak_runs(evidence, tokens) if max(slant, loaded) >= FLAG_THRESHOLD else []
        voice = self._get_voice(peak_runs[0] if peak_runs else tokens)
        score = slant if voice is Voice.OWN else max(slant, loaded)
        sentence = Sentence(*extent, False, voice, score, slant, loaded, bias)
        if not sentence.is_flagged:
            return sentence, []
        # The outlet's own words are highlighted only where it takes a side.
        spans = [
            span for span in self._find_technique_spans(tokens) if voice is Voice.OWN or span.voice is not Voice.OWN
        ]
        for rank, run in enumerate(peak_runs or [tokens]):
            span = self._build_span(run, int(self._techniques[to_slice(run)].sum(0).argmax()))
            is_strong = rank == 0 or (span.voice is voice and evidence[to_slice(run)].max() >= MIN_SPAN_PROBABILITY)
            if is_strong and not any(span.start < other.end and other.start < span.end for other in spans):
                spans.append(span)
        return sentence, sorted(spans, key=lambda span: (span.start, span.end))

    def _get_calibrated(self, channel: str, index: int, threshold: float) -> float:
        probability = float(self._predictions.get_sentence_channel(channel)[index])
        return round(calibrate_probability(probability, threshold, FLAG_THRESHOLD), 3)

    def _find_technique_spans(self, tokens: range) -> Iterator[Span]:
        for column in np.flatnonzero(self._techniques[to_slice(tokens)].max(0) >= MIN_SPAN_PROBABILITY).tolist():
            for run in self._find_peak_runs(self._techniques[:, column], tokens):
                if (span := self._build_span(run, column)).confidence >= MIN_SPAN_PROBABILITY:
                    yield span

    def _find_peak_runs(self, probabilities: Probabilities, tokens: range) -> list[range]:
        """Return the runs around the sentence's most probable words, best first. None mixes own and other voices."""
        part = to_slice(tokens)
        peak = (probabilities[part] * self._can_be_peak[part]).max()
        is_inside = probabilities[part] >= EDGE_SHARE * peak
        is_inside[1:-1] |= is_inside[:-2] & is_inside[2:]
        runs = [self._trim_run(run) for run in find_runs(is_inside, self._starts_voice[part], tokens.start)]
        runs = [run for run in runs if self._can_be_peak[to_slice(run)].any()]
        return nlargest(
            MAX_RUN_COUNT, runs, key=lambda run: (probabilities[to_slice(run)] * self._can_be_peak[to_slice(run)]).max()
        )

    def _trim_run(self, run: range) -> range:
        tokens = self._parsed.tokens
        words = [index for index in run if self._is_word[index] and tokens[index].text not in _FUNCTION_WORDS]
        if not words:
            return range(0)
        first, last = words[0], words[-1]
        while self._is_hyphen(first - 1):
            first -= 2
        while self._is_hyphen(last + 1):
            last += 2
        return range(first, last + 1)

    def _is_hyphen(self, index: int) -> bool:
        """Whether the token joins two words of one voice, which a highlight should not separate."""
        if not 0 < index < len(self._voices) - 1:
            return False
        left, middle, right = self._parsed.tokens[index - 1 : index + 2]
        return bool(
            self._parsed.text[left.end : right.start] == middle.text == "-"
            and self._is_word[[index - 1, index + 1]].all()
            and self._voices[index - 1] == self._voices[index + 1]
        )

    def _get_voice(self, run: range) -> Voice:
        counts = np.bincount(self._voices[to_slice(run)], self._is_word[to_slice(run)], len(VOICES))
        if 2 * counts[OWN] <= counts.sum() and counts.any():
            counts[OWN] = 0
        return VOICES[counts.argmax()]

    def _build_span(self, run: range, column: int) -> Span:
        technique, confidence = TECHNIQUES[column], round(float(self._techniques[to_slice(run), column].max()), 3)
        is_named = confidence >= self._thresholds.naming.get(technique, np.inf)
        return Span(*self._parsed.get_extent(run), technique, confidence, self._get_voice(run), is_named)
