"""The frequency of selected punctuation marks and suffixes in a passage."""

from nlp.tokens import NUMBER
from scoring.text.features.passage import Passage

_TOKENS = {"exclamations": "!", "questions": "?", "ellipses": "...", "commas": ",", "dashes": "-", "numbers": NUMBER}
_SUFFIXES = {"adverbs": "ly", "superlatives": "est", "past_tense": "ed", "contractions": "n't"}


def compute_style_rates(passage: Passage) -> dict[str, float]:
    counts = {name: passage.counts[token] for name, token in _TOKENS.items()}
    for name, suffix in _SUFFIXES.items():
        counts[name] = sum(count for token, count in passage.counts.items() if token.endswith(suffix))
    return {name: passage.compute_rate(count) for name, count in counts.items()}
