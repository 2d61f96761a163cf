"""Character n-grams. They are hashed to columns, so no vocabulary is stored."""

import numpy as np
from numpy.typing import NDArray

NGRAM_SIZES = (3, 5)
NGRAM_COLUMNS = 262_139
"""A prime, so that the remainder depends on every character."""

_ALPHABET = "\0 abcdefghijklmnopqrstuvwxyz0.,;:!?'\"-()@%$"  # Index 0 represents every other character.
_SYMBOLS = np.zeros(128, np.int64)
_SYMBOLS[[ord(character) for character in _ALPHABET]] = range(len(_ALPHABET))


def count_ngrams(text: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the column indexes and counts of the n-grams in `text`, which is in lower case."""
    symbols = _SYMBOLS[np.frombuffer(text.encode("ascii", "ignore"), np.uint8)]
    columns = []
    for size in NGRAM_SIZES:
        codes = np.ones(max(0, len(symbols) - size + 1), np.int64)  # The leading 1 separates the sizes.
        for offset in range(size):
            codes = codes * len(_ALPHABET) + symbols[offset : offset + len(codes)]
        columns.append(codes % NGRAM_COLUMNS)
    return np.unique(np.concatenate(columns), return_counts=True)
