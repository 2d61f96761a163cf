"""A small classifier that chooses among candidates: the source of some words, or the speaker in a source."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Features = NDArray[np.float64]


@dataclass(frozen=True)
class Selector:
    """A perceptron with one hidden layer, which gives the probability that a candidate is correct."""

    hidden_weights: Features
    hidden_bias: Features
    output_weights: Features
    output_bias: Features

    def select_candidate[T](self, candidates: Sequence[T], features: Features, min_probability: float) -> T | None:
        """`features` has a row for each candidate."""
        if not candidates:
            return None
        logits = (features @ self.hidden_weights + self.hidden_bias).clip(0) @ self.output_weights + self.output_bias
        is_probable = logits.max() >= np.log(min_probability / (1 - min_probability))
        return candidates[logits.argmax()] if is_probable else None


class Selectors(NamedTuple):
    source: Selector
    speaker: Selector

    @classmethod
    def load(cls, directory: Path) -> Self:
        return cls(*(Selector(**np.load(directory / f"{name}-selector.npz")) for name in cls._fields))

    def save(self, directory: Path) -> None:
        for name, selector in self._asdict().items():
            np.savez(directory / f"{name}-selector.npz", **vars(selector))
