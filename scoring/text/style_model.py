"""Linear models of the outlet's own words. Each feature family gives one signal to the article model."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scoring.text.features.lexicons import compute_lexicon_rates
from scoring.text.features.ngrams import count_ngrams
from scoring.text.features.passage import Passage
from scoring.text.features.readability import compute_readability
from scoring.text.features.richness import compute_richness
from scoring.text.features.style import compute_style_rates
from scoring.text.linear import FloatArray, LinearModel

MEASURES = {
    "style": (compute_lexicon_rates, compute_style_rates),
    "readability": (compute_readability, compute_richness),
}
MIN_RELIABLE_WORDS = 40


@dataclass(frozen=True)
class StyleModel:
    idf: FloatArray
    """Zero for n-grams below the minimum document frequency."""
    ngram_weights: FloatArray
    ngram_bias: float
    """Makes the signal of the mean training article zero, like those of `families`."""
    families: dict[str, LinearModel]

    def compute_signals(self, passage: Passage) -> dict[str, float]:
        columns, values = build_ngram_vector(passage, self.idf)
        signals = {"ngrams": values @ self.ngram_weights[columns] + self.ngram_bias} | {
            name: model.compute_effects(compute_measures(passage, name)).sum() for name, model in self.families.items()
        }
        # Signals from few words are noisy, so shrink them towards zero.
        shrinkage = min(1, len(passage.words) / MIN_RELIABLE_WORDS)
        return {name: float(value * shrinkage) for name, value in signals.items()}


def compute_measures(passage: Passage, family: str) -> FloatArray:
    return np.array([value for measure in MEASURES[family] for value in measure(passage).values()])


def build_ngram_vector(passage: Passage, idf: FloatArray) -> tuple[NDArray[np.int64], FloatArray]:
    """Return the column indexes and values of the passage's L2-normalised n-gram vector."""
    columns, counts = count_ngrams(passage.text)
    values = np.sqrt(counts) * idf[columns]
    return columns, values / (np.linalg.norm(values) or 1)
