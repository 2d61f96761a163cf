"""The article model's inputs from a `Document`. Each is a rate or a probability, so none grows with length."""

import math
from collections.abc import Container

from nlp.document import Annotations, Document, Sentence, Voice
from scoring.text.features.passage import build_own_passage
from scoring.text.style_model import StyleModel

PRIOR_CHARACTERS = 100
"""Added to the denominator of a rate, so that one sentence in a very short text does not give an extreme value."""
MIN_PROBABILITY = 0.01


def compute_signals(
    document: Document, text: str, style_model: StyleModel, common_words: Container[str]
) -> dict[str, float]:
    passage = build_own_passage(document, text, common_words)
    return compute_document_signals(document) | style_model.compute_signals(passage)


def compute_document_signals(document: Document) -> dict[str, float]:
    sentences = [sentence for sentence in document.sentences if not sentence.is_boilerplate]
    size = sum(sentence.end - sentence.start for sentence in sentences) + PRIOR_CHARACTERS
    own = [(sentence, _count_own_characters(document, sentence)) for sentence in sentences]
    scores = document.scores
    # The square root spreads out the many low rates. Squaring `slant` favours clear sentences over faint ones.
    return {
        "own_slant": math.sqrt(sum(sentence.slant**2 * count for sentence, count in own) / size),
        "own_loaded": math.sqrt(sum(sentence.loaded * count for sentence, count in own) / size),
        "own_bias": math.sqrt(sum(sentence.bias * count for sentence, count in own) / size),
        "document_slant": _compute_logit(scores.slant),
        "headline_slant": math.sqrt(_get_own_slant(document.headline)),
        "one_sided_sourcing": _compute_logit(scores.by_sourcing),
        "opinion": scores.opinion,
        "public_matter": math.log(max(MIN_PROBABILITY, scores.public_matter)),
    }


def _count_own_characters(document: Document, sentence: Sentence) -> int:
    """Return 0 if the sentence's voice is not the outlet's, so that "she said" does not inherit a quotation's score."""
    if sentence.voice is not Voice.OWN:
        return 0
    overlaps = (min(run.end, sentence.end) - max(run.start, sentence.start) for run in document.voice_runs)
    return sentence.end - sentence.start - sum(overlap for overlap in overlaps if overlap > 0)


def _get_own_slant(headline: Annotations) -> float:
    return max((sentence.slant for sentence in headline.sentences if sentence.voice is Voice.OWN), default=0)


def _compute_logit(probability: float) -> float:
    clipped = min(1 - MIN_PROBABILITY, max(MIN_PROBABILITY, probability))
    return math.log(clipped / (1 - clipped))
