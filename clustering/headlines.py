"""Selects the article whose title becomes the event's headline."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from nlp.words import split_lowercase_words

MIN_CENTRALITY_RATIO = 0.85
"""The minimum centrality of a candidate, as a fraction of the highest."""
MIN_TYPICALITY_RATIO = 0.8
"""The minimum typicality of a candidate's title, as a fraction of the highest."""
ABSOLUTE_TOLERANCE = 0.12
"""Absolute tolerance on both measures, which are noisy in small events and could exclude the neutral title."""
SCORE_TOLERANCE = 0.1
"""Scores within this of the lowest are ties."""


class Candidate(NamedTuple):
    title: str
    centrality: float
    score: float | None
    rank: int
    """Only candidates of the lowest rank are eligible: reports, then opinion, then roundups."""


def select_headline(candidates: Sequence[Candidate]) -> int:
    """Return the index of the selected candidate."""
    best_rank = min(candidate.rank for candidate in candidates)
    eligible = [index for index, candidate in enumerate(candidates) if candidate.rank == best_rank]
    typicality = _compute_typicality([candidate.title for candidate in candidates])
    for values, min_ratio in (
        ([candidate.centrality for candidate in candidates], MIN_CENTRALITY_RATIO),
        (typicality, MIN_TYPICALITY_RATIO),
    ):
        best = max(values[index] for index in eligible)
        min_value = min(min_ratio * best, best - ABSOLUTE_TOLERANCE)
        eligible = [index for index in eligible if values[index] >= min_value] or eligible
    scores = [2 if candidate.score is None else candidate.score for candidate in candidates]
    max_score = min(scores[index] for index in eligible) + SCORE_TOLERANCE
    return max((index for index in eligible if scores[index] <= max_score), key=typicality.__getitem__)


def _compute_typicality(titles: Sequence[str]) -> list[float]:
    """Score each title by how many other titles share its words. Side issues, labels and site names score low."""
    words = [{word[:5] for word in split_lowercase_words(title) if len(word) > 3} for title in titles]
    title_counts = Counter(word for title in {frozenset(title) for title in words} for word in title)
    return [sum(title_counts[word] - 1 for word in title) / (len(title) + 3) for title in words]
