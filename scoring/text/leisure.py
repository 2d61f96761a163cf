"""Classifies sport and entertainment, for the site's filter. It has no effect on a score."""

from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from nlp.paragraphs import Extent
from nlp.tokens import merge_names, tokenize
from scoring.text.features.passage import Passage
from scoring.text.linear import FloatArray
from scoring.text.style_model import build_ngram_vector

MODEL_FILENAME = "leisure.npz"
OPENING_CHARACTERS = 1500


@dataclass(frozen=True)
class LeisureModel:
    idf: FloatArray
    weights: FloatArray
    bias: float

    def is_leisure(self, passage: Passage) -> bool:
        columns, values = build_ngram_vector(passage, self.idf)
        return bool(values @ self.weights[columns] + self.bias > 0)

    def save(self, directory: Path) -> None:
        np.savez_compressed(
            directory / MODEL_FILENAME,
            allow_pickle=False,
            idf=self.idf.astype(np.float32),
            weights=self.weights.astype(np.float32),
            bias=self.bias,
        )

    @classmethod
    def load(cls, directory: Path) -> Self:
        with np.load(directory / MODEL_FILENAME) as arrays:
            return cls(arrays["idf"], arrays["weights"], float(arrays["bias"]))


def build_opening_passage(text: str, title: str, common_words: Container[str]) -> Passage:
    """Return the masked tokens of the title and the start of `text`, in every voice."""
    opening = f"{title}\n{text[:OPENING_CHARACTERS]}"
    return Passage([[token.text for token in merge_names(tokenize(opening, Extent(0, len(opening)), common_words))]])
