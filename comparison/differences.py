"""A word-level diff between two versions of a text that ignores house style."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import NamedTuple

from comparison.house_style import Word, extract_comparable_words
from nlp.paragraphs import Extent

MIN_WORD_OVERLAP = 0.5
"""The minimum Dice coefficient of two sentences' words at which they are versions of one sentence."""
MAX_UNMATCHED_SENTENCES = 300
MAX_SENTENCE_WORDS = 300

_CREDIT = re.compile(r"\(?(?:Additional )?(?:[Rr]eporting|Writing|Editing) by |(?:By|Source:) [A-Z]")


class Change(NamedTuple):
    """One edit. For an insertion or deletion, one extent is empty and marks the offset."""

    ours: Extent
    theirs: Extent


class SentenceEdit(NamedTuple):
    ours: Extent
    theirs: Extent
    changes: list[Change]


@dataclass(frozen=True)
class Differences:
    reworded: list[SentenceEdit]
    only_ours: list[Extent]
    only_theirs: list[Extent]


class _Sentence(NamedTuple):
    extent: Extent
    words: list[Word]
    keys: tuple[str, ...]


def compare_texts(
    ours: str, our_sentences: Sequence[Extent], theirs: str, their_sentences: Sequence[Extent]
) -> Differences:
    our_parsed, others = _parse_sentences(ours, our_sentences), _parse_sentences(theirs, their_sentences)
    unmatched, candidates = _exclude_sentences(others, our_parsed), _exclude_sentences(our_parsed, others)
    reworded, only_ours = [], []
    vocabularies = {sentence.extent: set(sentence.keys) for sentence in candidates[:MAX_UNMATCHED_SENTENCES]}
    remaining = {sentence.extent: sentence for sentence in candidates}
    for sentence in unmatched:
        keys = set(sentence.keys)
        overlaps = (
            (2 * len(keys & other) / (len(keys) + len(other)), extent) for extent, other in vocabularies.items()
        )
        overlap, extent = max(overlaps, default=(0, sentence.extent))
        if overlap >= MIN_WORD_OVERLAP:
            del vocabularies[extent]
            if changes := _diff_words(sentence, remaining.pop(extent)):
                reworded.append(SentenceEdit(sentence.extent, extent, changes))
        else:
            only_ours.append(sentence.extent)
    return Differences(reworded, only_ours, list(remaining))


def compare_headlines(ours: str, theirs: str) -> list[Change]:
    return _diff_words(*(_parse_sentence(title, Extent(0, len(title)), has_dateline=False) for title in (ours, theirs)))


def _parse_sentences(text: str, sentences: Sequence[Extent]) -> list[_Sentence]:
    parsed = (_parse_sentence(text, extent, has_dateline=index < 3) for index, extent in enumerate(sentences))
    return [sentence for sentence in parsed if len(sentence.keys) > 2 and not _CREDIT.match(sentence.extent.of(text))]


def _parse_sentence(text: str, extent: Extent, has_dateline: bool) -> _Sentence:
    words = extract_comparable_words(text, extent, has_dateline)
    return _Sentence(extent, words, tuple(word.key for word in words))


def _exclude_sentences(others: list[_Sentence], sentences: list[_Sentence]) -> list[_Sentence]:
    excluded_keys = {sentence.keys for sentence in others}
    return [sentence for sentence in sentences if sentence.keys not in excluded_keys]


def _diff_words(ours: _Sentence, theirs: _Sentence) -> list[Change]:
    matcher = SequenceMatcher(None, ours.keys[:MAX_SENTENCE_WORDS], theirs.keys[:MAX_SENTENCE_WORDS], autojunk=False)
    return [
        Change(_get_word_extent(ours, our_start, our_end), _get_word_extent(theirs, their_start, their_end))
        for operation, our_start, our_end, their_start, their_end in matcher.get_opcodes()
        if operation != "equal"
    ]


def _get_word_extent(sentence: _Sentence, first: int, stop: int) -> Extent:
    if first < stop:
        return Extent(sentence.words[first].start, sentence.words[stop - 1].end)
    sentence_start = sentence.words[0].start if sentence.words else sentence.extent.start
    offset = sentence.words[first - 1].end if first else sentence_start
    return Extent(offset, offset)
