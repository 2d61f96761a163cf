"""The words that one outlet chose for an event and others did not.

Two reports differ in most of their words, chiefly because they give other details. A choice shows in four ways: an
outlet keeps repeating it, puts it in front of something that the others name without it, puts it where they have
something else, or has another label than theirs for a kind of people.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import log1p, pow
from typing import NamedTuple

from comparison.phrases import Key, Phrase, iter_phrases

MAX_DIVIDING_PHRASES = 8
MIN_STRENGTH = 1.0
MIN_COPY_OVERLAP = 0.7


class DividingTerm(NamedTuple):
    counts: list[int]
    """For each side."""
    sentence: int
    """A position among its side's sentences: the first that may be quoted, or else the first."""
    start: int
    end: int


@dataclass
class _OutletPhrases:
    size: int = 1
    counts: Counter[Key] = field(default_factory=Counter)
    uses: defaultdict[Key, list[tuple[int, Phrase]]] = field(default_factory=lambda: defaultdict(list))
    beside: defaultdict[Key, set[Key]] = field(default_factory=lambda: defaultdict(set))
    """The phrases that stand beside each neighbour."""

    @cached_property
    def labels(self) -> set[Key]:
        """The words for kinds of people that it repeats."""
        return {
            key
            for key, uses in self.uses.items()
            if len(key) == 1 and len(uses) > 1 and any(use.is_label for _, use in uses)
        }


def find_dividing_words(sides: Sequence[Sequence[tuple[str, bool]]]) -> list[list[DividingTerm]]:
    """Each side is an outlet's sentences, with whether each may be quoted. Return its phrases, clearest first."""
    read = list(map(_index_phrases, sides))
    found = []
    for side, sentences in zip(read, sides, strict=True):
        others = [other for other in read if other is not side]
        examples = {
            key: next((use for use in uses if sentences[use[0]][1]), uses[0]) for key, uses in side.uses.items()
        }
        shared = sum(any(key in other.counts for other in others) for key in side.counts)
        is_copy = shared > MIN_COPY_OVERLAP * len(side.counts)
        # One that cannot be shown in its sentence is worth less to a reader.
        strengths = {
            key: _compute_strength(key, side, others, is_copy) * (1 if sentences[position][1] else 0.6)
            for key, (position, _) in examples.items()
        }
        found.append(
            [
                DividingTerm([each.counts[key] for each in read], examples[key][0], *examples[key][1][1:3])
                for key in _select_distinct_keys(strengths, side)
            ]
        )
    return found


def _index_phrases(sentences: Sequence[tuple[str, bool]]) -> _OutletPhrases:
    side = _OutletPhrases()
    for position, (sentence, _) in enumerate(sentences):
        side.size += len(sentence)
        for phrase in iter_phrases(sentence):
            side.counts[phrase.key] += 1
            side.uses[phrase.key].append((position, phrase))
            for neighbour in phrase.neighbours:
                side.beside[neighbour].add(phrase.key)
    return side


def _compute_strength(key: Key, side: _OutletPhrases, all_others: list[_OutletPhrases], is_copy: bool) -> float:
    """Against those of the others that never use the phrase."""
    others = [other for other in all_others if key not in other.counts]
    if not others:
        return 0
    count, their_size = side.counts[key], sum(other.size for other in others)
    uses = [phrase for _, phrase in side.uses[key]]
    is_speaker = any(phrase.is_speaker for word in key for _, phrase in side.uses.get((word,), ()))
    if is_speaker or not any(phrase.is_whole for phrase in uses):
        return 0
    is_described = len(key) > 1 and any(phrase.is_described for phrase in uses)
    is_foreign = not all(any((word,) in other.counts for other in others) for word in key if word not in ("and", "of"))
    # The log-likelihood of so many uses all falling on one side.
    repeated = (count - 1) * min(log1p(their_size / side.size), 1)
    strength = log1p(repeated) * (1.6 if len(key) > 1 and is_foreign else 0.8)
    bare = sum(other.counts[key[1:]] for other in others)
    if is_described and not any(key[:1] in other.counts for other in others):
        strength += (0.3 + 0.6 * log1p(bare)) * (1 + log1p(count - 1)) + (2 if is_copy and bare else 0)
    if (is_copy or count > 1) and _is_substitution(uses, side, others, is_copy):
        strength += 1.7 if is_copy else 0.6
    if key in side.labels and any(other.labels - side.counts.keys() for other in others):
        strength += 0.8  # "rioters" here, "protesters" there
    strength *= pow(len(others) / len(all_others), 0.3)
    return strength * (0.6 if all(phrase.is_name for phrase in uses) and len(key) < 3 else 1)


def _is_substitution(uses: list[Phrase], side: _OutletPhrases, others: list[_OutletPhrases], is_copy: bool) -> bool:
    """Between versions of one text, less evidence is needed."""
    least = 1 if is_copy else 2
    contexts = {neighbour for phrase in uses for neighbour in phrase.neighbours if len(neighbour) >= least}
    rivals = ((other, key) for other in others for context in contexts for key in other.beside.get(context, ()))
    return any(other.counts[key] >= least and key not in side.counts for other, key in rivals)


def _select_distinct_keys(strengths: dict[Key, float], side: _OutletPhrases) -> list[Key]:
    """The strongest, leaving out those that mostly stand inside another, or around it."""
    strong = [key for key, strength in strengths.items() if strength >= MIN_STRENGTH]
    chosen: list[Key] = []
    for key in sorted(strong, key=lambda key: (-round(strengths[key] + 0.05 * len(key), 6), key)):
        is_extension = any(phrase.is_described for _, phrase in side.uses[key]) and key[1:] in chosen
        if is_extension or not any(set(key) & set(other) - {"and", "of"} for other in chosen):
            chosen.append(key)
    return chosen[:MAX_DIVIDING_PHRASES]
