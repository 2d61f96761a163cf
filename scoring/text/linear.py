"""A linear model over standardised features."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.floating]

MAX_Z_SCORE = 4
"""Standardised features are clipped to this magnitude."""


@dataclass(frozen=True)
class LinearModel:
    mean: FloatArray
    scale: FloatArray
    weights: FloatArray

    def compute_effects(self, values: FloatArray) -> FloatArray:
        return standardize_features(values, self.mean, self.scale) * self.weights


def standardize_features(values: FloatArray, mean: FloatArray, scale: FloatArray) -> FloatArray:
    return np.clip((values - mean) / scale, -MAX_Z_SCORE, MAX_Z_SCORE)
