"""The frequency of each lexicon's words in a passage."""

from scoring.manifest import read_lexicons
from scoring.text.features.passage import Passage

LEXICONS = {name: frozenset(words) for name, words in read_lexicons().items()}


def compute_lexicon_rates(passage: Passage) -> dict[str, float]:
    counts = passage.counts
    return {
        name: passage.compute_rate(sum(counts[word] for word in counts.keys() & words))
        for name, words in LEXICONS.items()
    }
