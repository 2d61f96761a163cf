"""Vocabulary richness."""

import math
from collections import Counter
from statistics import fmean

from scoring.text.features.passage import Passage

# These measures depend on text length, so each is averaged over fixed-size windows.
WINDOW_WORDS = 80


def compute_richness(passage: Passage) -> dict[str, float]:
    words = passage.words
    starts = range(0, max(1, len(words) - WINDOW_WORDS + 1), WINDOW_WORDS)
    windows = [_measure_window(words[start : start + WINDOW_WORDS] or [""]) for start in starts]
    return {name: fmean(window[name] for window in windows) for name in windows[0]}


def _measure_window(words: list[str]) -> dict[str, float]:
    types = Counter(words)
    spectrum = Counter(types.values())
    squares = sum(count * count * type_count for count, type_count in spectrum.items())
    return {
        "type_token_ratio": len(types) / len(words),
        "hapax_legomena": spectrum[1] / len(types),
        "dis_legomena": spectrum[2] / len(types),
        # Undefined if no word repeats, so the denominator is at least 1.
        "honore_r": 100 * math.log(len(words)) * len(types) / max(1, len(types) - spectrum[1]),
        "yule_k": 10_000 * (squares - len(words)) / len(words) ** 2,
    }
