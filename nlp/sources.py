"""Links each stretch of someone else's words to the source that the article gives for it."""

from bisect import bisect_left

import numpy as np

from nlp.encoder import Predictions
from nlp.parsing import Flag, ParsedText
from nlp.runs import find_runs, to_slice, trim_punctuation
from nlp.selector import Features
from nlp.voices import ATTRIBUTED, QUOTED, VoiceCodes

MIN_SOURCE_PROBABILITY = 0.3
MIN_LINK_PROBABILITY = 0.1
CANDIDATES_BEFORE, CANDIDATES_AFTER = 4, 2


class LinkCandidates:
    """An article's content segments and sources, and the features of a link between two of them."""

    def __init__(self, parsed: ParsedText, predictions: Predictions, voices: VoiceCodes) -> None:
        is_content = (voices == ATTRIBUTED) | (voices == QUOTED)
        starts_sentence = parsed.has_flag(Flag.SENTENCE_START)
        # One pair of quotation marks has one source, however many sentences it encloses.
        continues_quotation = parsed.has_flag(Flag.IN_QUOTATION_MARKS)
        continues_quotation[[parsed.get_token_slice(*extent).start for extent in parsed.quotations]] = False
        runs = find_runs(is_content, starts_sentence & ~continues_quotation)
        self.segments = [run for run in runs if trim_punctuation(run, parsed.tokens)]
        self._source_probabilities = predictions.get_token_channel("source")
        runs = find_runs((self._source_probabilities >= MIN_SOURCE_PROBABILITY) & ~is_content, starts_sentence)
        self.sources = [trimmed for run in runs if (trimmed := trim_punctuation(run, parsed.tokens))]
        self._parsed, self._sentences = parsed, parsed.get_sentence_indexes()
        cues = predictions.get_token_channel("cue")
        counted = [
            np.ones(len(voices)),
            starts_sentence,
            parsed.has_flag(Flag.PARAGRAPH_START),
            is_content,
            voices == QUOTED,
            ~is_content,
            cues,
            self._source_probabilities,
            [token.text == "," for token in parsed.tokens],
            [token.text == ":" for token in parsed.tokens],
        ]
        self._cumulative = np.vstack([np.zeros(len(counted)), np.array(counted).T.cumsum(0)])

    def find_candidates(self, segment: range) -> tuple[list[range], Features]:
        """Return the nearest sources on each side of `segment`, and a row of features for each."""
        split = bisect_left(self.sources, segment.start, key=lambda source: source.start)
        indexes = range(max(0, split - CANDIDATES_BEFORE), min(len(self.sources), split + CANDIDATES_AFTER))
        rows = [self._compute_features(segment, self.sources[index], index - split) for index in indexes]
        return [self.sources[index] for index in indexes], np.array(rows)

    def _compute_features(self, segment: range, source: range, rank: int) -> Features:
        """`rank` is -1 for the nearest source before `segment`, and 0 for the nearest after it."""
        gap = (source.stop, segment.start + 1) if rank < 0 else (segment.stop, source.start + 1)
        first, last = (self._get_sentence(index) for index in (segment.start, segment.stop - 1))
        source_sentence = self._get_sentence(source.start)
        ranges = [
            gap,
            (segment.start, segment.stop),
            (first.start, segment.start),
            (segment.stop, last.stop),
            (source_sentence.start, source.start),
            (source.stop, source_sentence.stop),
            (max(0, source.start - 2), source.start),
            (source.stop, min(len(self._sentences), source.stop + 3)),
        ]
        starts, stops = np.array(ranges).T
        probabilities = self._source_probabilities[to_slice(source)]
        return np.concatenate(
            [
                np.log1p((self._cumulative[stops] - self._cumulative[starts]).clip(0)).ravel(),
                np.arange(-CANDIDATES_BEFORE, CANDIDATES_AFTER) == rank,
                [probabilities.mean(), probabilities.max(), np.log(len(source)), source_sentence in (first, last)],
            ]
        )

    def _get_sentence(self, token_index: int) -> range:
        return self._parsed.get_sentence_tokens(self._sentences[token_index])
