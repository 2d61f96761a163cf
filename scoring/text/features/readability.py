"""Readability indexes."""

import re
from functools import lru_cache

from scoring.text.features.passage import Passage

_VOWEL_GROUP = re.compile(r"[aeiouy]+")
_SILENT_ENDING = re.compile(r"(?:[^aeiouylcgsxzh]es|[^aeiouytd]ed|(?:[^aeiouyl]|[aeiouy]l)e)$")


def compute_readability(passage: Passage) -> dict[str, float]:
    counts = [count_syllables(word) for word in passage.words] or [1]
    sentence_length = len(counts) / max(1, len(passage.sentences))
    word_length = sum(counts) / len(counts)
    polysyllable_share = sum(count >= 3 for count in counts) / len(counts)
    return {
        "flesch": 206.835 - 1.015 * sentence_length - 84.6 * word_length,
        "flesch_kincaid": 0.39 * sentence_length + 11.8 * word_length - 15.59,
        "gunning_fog": 0.4 * (sentence_length + 100 * polysyllable_share),
    }


@lru_cache(maxsize=50_000)
def count_syllables(word: str) -> int:
    """Estimate from spelling, because a pronouncing dictionary would require a download."""
    count = len(_VOWEL_GROUP.findall(word))
    if _SILENT_ENDING.search(word):
        count -= 1
    return max(1, count)
