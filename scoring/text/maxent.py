"""The article model: maximum entropy over the signals of a `Document` and of the `StyleModel`."""

from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Self

import numpy as np

from scoring.text.linear import FloatArray, LinearModel
from scoring.text.style_model import MEASURES, StyleModel

MODEL_FILENAME = "article.npz"
SIGNAL_FAMILIES = {
    "own_slant": "own_voice",
    "own_loaded": "own_voice",
    "own_bias": "own_voice",
    "document_slant": "framing",
    "headline_slant": "headline",
    "one_sided_sourcing": "sourcing",
    "opinion": "opinion",
    "public_matter": "public_matter",
    "ngrams": "ngrams",
    "style": "style",
    "readability": "readability",
}


@dataclass(frozen=True)
class MaxentModel:
    style_model: StyleModel
    signals: LinearModel
    bias: float

    def compute_effects(self, signals: dict[str, float]) -> dict[str, float]:
        """Return each family's contribution to the log-odds."""
        effects = dict.fromkeys(SIGNAL_FAMILIES.values(), 0.0)
        for family, effect in zip(
            SIGNAL_FAMILIES.values(), self.signals.compute_effects(build_signal_vector(signals)), strict=True
        ):
            effects[family] += float(effect)
        return effects

    def predict_probability(self, signals: dict[str, float]) -> float:
        logit = self.bias + sum(self.compute_effects(signals).values())
        return float(0.5 + 0.5 * np.tanh(logit / 2))

    def save(self, directory: Path) -> None:
        arrays = {
            "idf": self.style_model.idf,
            "ngram_weights": self.style_model.ngram_weights,
            "ngram_bias": np.array(self.style_model.ngram_bias),
            "bias": np.array(self.bias),
        }
        for name, model in {**self.style_model.families, "signals": self.signals}.items():
            arrays[name] = np.stack(astuple(model))
        np.savez_compressed(
            directory / MODEL_FILENAME,
            allow_pickle=False,
            **{name: array.astype(np.float32) for name, array in arrays.items()},
        )

    @classmethod
    def load(cls, directory: Path) -> Self:
        with np.load(directory / MODEL_FILENAME) as arrays:
            families = {name: LinearModel(*arrays[name]) for name in MEASURES}
            style_model = StyleModel(arrays["idf"], arrays["ngram_weights"], float(arrays["ngram_bias"]), families)
            return cls(style_model, LinearModel(*arrays["signals"]), float(arrays["bias"]))


def build_signal_vector(signals: dict[str, float]) -> FloatArray:
    return np.array([signals[name] for name in SIGNAL_FAMILIES])
