"""Features of an image's OCR text, computed with the text encoder."""

import numpy as np
import torch

from nlp.analyzer import Analyzer
from nlp.techniques import TECHNIQUES

_SENTENCE_CHANNELS = ("loaded", "biased", "slanted")
_TOKEN_CHANNELS = ("technique_span", "negative", "positive")
TEXT_FEATURE_COUNT = len(_SENTENCE_CHANNELS) + len(_TOKEN_CHANNELS) + len(TECHNIQUES) + 2


def extract_text_features(text: str, analyzer: Analyzer) -> torch.Tensor:
    """Return the maximum of each encoder output, the log word count, and whether `text` has a question mark."""
    words = text.split()  # Line breaks in OCR text are not sentence boundaries.
    predictions = analyzer.predict_text("", title=" ".join(words))  # A title is never removed as boilerplate.
    if not len(predictions.tokens):
        return torch.zeros(TEXT_FEATURE_COUNT)
    maxima = [
        *(predictions.get_sentence_channel(name).max() for name in _SENTENCE_CHANNELS),
        *(predictions.get_token_channel(name).max() for name in _TOKEN_CHANNELS),
        *np.sqrt(predictions.get_technique_probabilities().max(axis=0)),
    ]
    return torch.tensor([*maxima, np.log1p(len(words)), "?" in text], dtype=torch.float32)
