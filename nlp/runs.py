"""Runs of consecutive tokens."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nlp.tokens import Token, is_word


def find_runs(
    is_inside: NDArray[np.bool_], starts_run: NDArray[np.bool_] | None = None, offset: int = 0
) -> list[range]:
    """Return the maximal runs of true values, split where `starts_run` is true, and shifted by `offset`."""
    continues = is_inside[1:] & is_inside[:-1]
    if starts_run is not None:
        continues &= ~starts_run[1:]
    starts = np.flatnonzero(is_inside & np.append(True, ~continues)) + offset
    stops = np.flatnonzero(is_inside & np.append(~continues, True)) + offset + 1
    return list(map(range, starts.tolist(), stops.tolist(), strict=True))


def trim_punctuation(run: range, tokens: Sequence[Token]) -> range:
    """Return `run` from its first word to its last, or an empty range if it has no word."""
    words = [index for index in run if is_word(tokens[index].text)]
    return range(words[0], words[-1] + 1) if words else range(0)


def to_slice(run: range) -> slice:
    return slice(run.start, run.stop)
