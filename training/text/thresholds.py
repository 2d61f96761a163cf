"""Sets the decision thresholds on dev data, by decoding the encoder's outputs as production does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.metrics import f1_score, fbeta_score

from nlp.decoding import decode_document
from nlp.document import FLAG_THRESHOLD, Document, Voice
from nlp.encoder import Predictions
from nlp.paragraphs import Extent
from nlp.parsing import ParsedText
from nlp.selector import Selectors
from nlp.techniques import TECHNIQUES
from nlp.thresholds import Thresholds, calibrate_probability
from training.corpora import AnnotatedArticle
from training.evaluation import analysis
from training.evaluation.analysis import Row

FLAG_BETA = 0.6
"""A false flag costs more than a missed one."""
SPEAKER_BETA = 0.6
"""A wrong name costs more than a missing one."""
MIN_NAMED_PRECISION = 0.5
MIN_NAMED_COUNT = 10
CANDIDATES = (np.arange(2, 37) / 40).tolist()

type Predicted[T] = Sequence[tuple[T, ParsedText, Predictions]]


@dataclass(frozen=True)
class DevPredictions:
    rated: Predicted[Row]
    tone: Predicted[Row]
    ptc: Predicted[AnnotatedArticle]


def fit_thresholds(dev: DevPredictions, selectors: Selectors) -> Thresholds:
    def decode_documents[T](items: Predicted[T], thresholds: Thresholds) -> list[tuple[T, Document]]:
        return [(gold, decode_document(parsed, outputs, thresholds, selectors, "")) for gold, parsed, outputs in items]

    # The default thresholds leave probabilities uncalibrated.
    raw = Thresholds()
    thresholds = Thresholds(
        slanted=_fit_slanted(decode_documents(dev.rated, replace(raw, slanted=CANDIDATES[0]))),
        loaded=_fit_loaded(decode_documents(dev.ptc, raw)),
        speaker=max(
            (0.4, 0.5, 0.6, 0.7, 0.8),
            key=lambda value: _score_speakers(decode_documents(dev.rated, replace(raw, speaker=value))),
        ),
        sentiment=_fit_sentiment(decode_documents(dev.tone, raw)),
    )
    return replace(thresholds, naming=_fit_naming(decode_documents(dev.ptc, thresholds)))


def _fit_slanted(articles: analysis.Analysed) -> float:
    """`articles` were decoded with the lowest candidate, so every possible flag has the voice of its slanted words."""
    pairs = [
        (is_slanted, max((item.slant for item in own if extent.overlap(Extent(item.start, item.end))), default=0))
        for row, document in articles
        for own in [[sentence for sentence in document.sentences if sentence.voice is Voice.OWN]]
        for extent, is_slanted in analysis.iter_rated_sentences(row)
    ]
    labels, scores = np.array(pairs).T

    def score_threshold(threshold: float) -> float:
        flags = scores >= calibrate_probability(threshold, CANDIDATES[0], FLAG_THRESHOLD)
        return float(fbeta_score(labels, flags, beta=FLAG_BETA))

    return _find_best_threshold(score_threshold)


def _fit_loaded(articles: Sequence[tuple[AnnotatedArticle, Document]]) -> float:
    labels = [label for article, _ in articles for label in article.line_labels]
    scores = analysis.score_lines(articles, "loaded")
    return _find_best_threshold(lambda threshold: f1_score(labels, scores >= threshold))


def _fit_sentiment(sentences: analysis.Analysed) -> float:
    tones, sentiments = analysis.pair_sentiments(sentences)
    sentiments = np.nan_to_num(sentiments)
    return _find_best_threshold(
        lambda value: analysis.compute_macro_f1(tones, analysis.classify_sentiments(sentiments, value))
    )


def _score_speakers(articles: analysis.Analysed) -> float:
    counts = [analysis.count_speakers(row, document.speakers) for row, document in articles]
    correct, predicted, recalled, gold = map(sum, zip(*counts, strict=True))
    precision, recall = correct / max(1, predicted), recalled / max(1, gold)
    return float((1 + SPEAKER_BETA**2) * precision * recall / (SPEAKER_BETA**2 * precision + recall or 1))


def _fit_naming(articles: Sequence[tuple[AnnotatedArticle, Document]]) -> dict[str, float]:
    """Name a technique from the lowest confidence at which its precision is a standard error above the minimum."""
    naming = {}
    for technique in TECHNIQUES:
        spans = [
            (span.confidence, analysis.compute_span_precision(span, article))
            for article, document in articles
            for span in document.spans
            if span.technique == technique
        ]
        for threshold in CANDIDATES:
            shares = np.array([share for confidence, share in spans if confidence >= threshold])
            if (
                len(shares) >= MIN_NAMED_COUNT
                and shares.mean() - shares.std() / len(shares) ** 0.5 >= MIN_NAMED_PRECISION
            ):
                naming[technique] = threshold
                break
    return naming


def _find_best_threshold(measure: Callable[[float], float]) -> float:
    """The curve is noisy on a small dev set, so each candidate is judged with its four neighbours."""
    return float(CANDIDATES[np.convolve(list(map(measure, CANDIDATES)), np.ones(5), "same").argmax()])
