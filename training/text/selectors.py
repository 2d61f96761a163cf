"""Fits the source selector on PolNeAR and the speaker selector on rated, with the encoder's own candidates."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.neural_network import MLPClassifier

from nlp.encoder import Predictions
from nlp.entities import decode_mentions
from nlp.paragraphs import Extent
from nlp.parsing import ParsedText
from nlp.selector import Features, Selector, Selectors
from nlp.sources import LinkCandidates
from nlp.speakers import SpeakerCandidates
from nlp.thresholds import Thresholds
from nlp.voices import decode_voices

HIDDEN_SIZE = 64

GoldAttributions = Sequence[dict[str, Any]]
PredictedRows = Iterable[tuple[dict[str, Any], ParsedText, Predictions]]


def fit_selectors(polnear: PredictedRows, rated: PredictedRows, seed: int) -> Selectors:
    return Selectors(_fit_selector(_label_sources(polnear), seed), _fit_selector(_label_speakers(rated), seed))


def _fit_selector(samples: Iterable[tuple[Features, bool]], seed: int) -> Selector:
    rows, labels = zip(*samples, strict=True)
    classifier = MLPClassifier([HIDDEN_SIZE], alpha=0.3, tol=1e-3, random_state=seed).fit(np.array(rows), labels)
    return Selector(classifier.coefs_[0], classifier.intercepts_[0], classifier.coefs_[1], classifier.intercepts_[1])


def _label_sources(articles: PredictedRows) -> Iterator[tuple[Features, bool]]:
    for article, parsed, predictions in articles:
        candidates = LinkCandidates(parsed, predictions, decode_voices(parsed, predictions))
        for segment in candidates.segments:
            if gold := match_attribution(_get_body_extent(parsed, segment), article["attributions"]):
                for source, features in zip(*candidates.find_candidates(segment), strict=True):
                    yield features, count_overlap(_get_body_extent(parsed, source), gold["source"]) > 0


def _label_speakers(articles: PredictedRows) -> Iterator[tuple[Features, bool]]:
    """The labels are weak: they say who speaks anywhere in the article, and not in which source."""
    for article, parsed, predictions in articles:
        candidates = SpeakerCandidates(
            parsed, predictions, decode_mentions(parsed, predictions, Thresholds().sentiment)
        )
        for source in LinkCandidates(parsed, predictions, decode_voices(parsed, predictions)).sources:
            for mention, features in zip(*candidates.find_candidates(source), strict=True):
                yield features, has_matching_name(mention.entity.name, article["speakers"])


def has_matching_name(name: str, others: Iterable[str]) -> bool:
    """Two names match if the words of one include those of the other."""
    words, *other_words = (set(re.findall(r"\w+", text.lower())) for text in (name, *others))
    return any(words <= other or other <= words for other in other_words)


def match_attribution(extent: Extent, attributions: GoldAttributions) -> dict[str, Any] | None:
    """Return the gold attribution whose content overlaps `extent` most, if any does."""
    best = max(attributions, key=lambda item: count_overlap(extent, item["content"]), default=None)
    return best if best and count_overlap(extent, best["content"]) else None


def count_overlap(extent: Extent, others: Iterable[Sequence[int]]) -> int:
    return sum(extent.overlap(Extent(*other)) for other in others)


def _get_body_extent(parsed: ParsedText, tokens: range) -> Extent:
    return Extent(*(offset - parsed.body_offset for offset in parsed.get_extent(tokens)))
