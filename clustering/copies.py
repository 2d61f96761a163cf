"""Near-duplicate detection: wire copy, reprints, and abridged versions of either."""

import zlib
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import batched

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.cluster.hierarchy import DisjointSet

from clustering.article import Article
from clustering.similarity import extract_stems
from nlp import analyze_text
from nlp.paragraphs import Extent, merge_extents
from nlp.words import SHINGLE_WORDS, split_lowercase_words

MIN_CONTAINMENT = 0.7
MIN_UNQUOTED_CONTAINMENT = 0.5
"""Two reports of one statement share its quotation but not their unquoted text."""
MIN_MUTUAL_CONTAINMENT = 0.95
"""Texts that overlap this much in both directions are copies, whatever they quote."""
MIN_LENGTH_RATIO = 0.08
"""Below this ratio, the shorter text is one item of the longer, not an abridged version."""
MIN_OPENING_CONTAINMENT = 0.1
"""An abridged version overlaps the first half of the original; an appended story does not."""
MIN_HEADLINE_OVERLAP = 0.2
"""Separates pages that share only their site's boilerplate: their headlines do not match each other's text."""
MIN_SHINGLES = 20

_SAMPLING_INTERVAL = 8
_MIN_SAMPLE_SIZE = 12
_MAX_DOCUMENT_FREQUENCY = 500  # a shingle in more articles is boilerplate, and would make the index quadratic
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)

type Hashes = NDArray[np.uint64]


class _ShingleSets:
    def __init__(self, article: Article) -> None:
        self._article = article
        self.full_text = _hash_shingles(article.text)
        self.first_half = _hash_shingles(article.text[: len(article.text) // 2])
        self.headline_stems = set(extract_stems(article.title))
        self.opening_stems = set(extract_stems(article.opening))

    @cached_property
    def unquoted(self) -> Hashes:
        text, quotes = self._article.text, self._article.quotes
        if quotes is None:
            attributions = analyze_text(text, self._article.title).attributions
            quotes = [Extent(item.start, item.end) for item in attributions if item.is_direct]
        boundaries = [0, *(offset for quote in merge_extents(list(quotes)) for offset in quote), len(text)]
        return _hash_shingles(" ".join(text[start:end] for start, end in batched(boundaries, 2, strict=True)))

    def matches_headline(self, other: _ShingleSets) -> bool:
        return len(self.headline_stems & other.opening_stems) >= MIN_HEADLINE_OVERLAP * len(self.headline_stems)


def find_copies(articles: Sequence[Article]) -> list[int | None]:
    """Return, for each article, the index of the earliest article that it duplicates, or None."""
    get_shingles = lru_cache(maxsize=2000)(lambda index: _ShingleSets(articles[index]))
    groups = DisjointSet(range(len(articles)))
    for first, second in _find_candidate_pairs(articles):
        if not groups.connected(first, second) and _is_near_duplicate(get_shingles(first), get_shingles(second)):
            groups.merge(first, second)
    copy_of: list[int | None] = [None] * len(articles)
    for group in groups.subsets():
        original, *copies = sorted(group, key=lambda index: _get_sort_key(articles[index], index))
        for copy in copies:
            copy_of[copy] = original
    return copy_of


def _get_sort_key(article: Article, index: int) -> tuple[float, int, int]:
    return article.published.timestamp() if article.published else float("inf"), -len(article.text), index


def _is_near_duplicate(first: _ShingleSets, second: _ShingleSets) -> bool:
    short, long = sorted([first, second], key=lambda shingles: len(shingles.full_text))
    return (
        _compute_containment(short.full_text, long.full_text) >= MIN_CONTAINMENT
        and _compute_containment(short.full_text, long.first_half) >= MIN_OPENING_CONTAINMENT
        and len(short.full_text) >= MIN_LENGTH_RATIO * len(long.full_text)
        and (first.matches_headline(second) or second.matches_headline(first))
        and _has_unquoted_match(short, long)  # last, because it may run the encoder
    )


def _has_unquoted_match(short: _ShingleSets, long: _ShingleSets) -> bool:
    if _compute_containment(long.full_text, short.full_text) >= MIN_MUTUAL_CONTAINMENT:
        return True
    if len(short.unquoted) < SHINGLE_WORDS:  # entirely quoted: require containment in both directions
        return _compute_containment(long.full_text, short.full_text) >= MIN_CONTAINMENT
    return _compute_containment(short.unquoted, long.unquoted) >= MIN_UNQUOTED_CONTAINMENT


def _compute_containment(part: Hashes, container: Hashes) -> float:
    return len(np.intersect1d(part, container, assume_unique=True)) / len(part)


def _hash_shingles(text: str) -> Hashes:
    words = np.array([zlib.crc32(word.encode()) for word in split_lowercase_words(text)], np.uint64)
    hashes = np.zeros(max(0, len(words) - SHINGLE_WORDS + 1), np.uint64)
    for offset in range(SHINGLE_WORDS):
        hashes = (hashes + words[offset : offset + len(hashes)]) * _HASH_MULTIPLIER
    return np.unique(hashes)


def _sample_hashes(article: Article) -> Hashes:
    """Return the smallest shingle hashes, so that a shared shingle is sampled from both texts or from neither."""
    hashes = _hash_shingles("" if article.is_roundup else article.text)
    count = max(_MIN_SAMPLE_SIZE, int((hashes < 2**64 // _SAMPLING_INTERVAL).sum()))
    return hashes[: count if len(hashes) >= MIN_SHINGLES else 0].copy()


def _find_candidate_pairs(articles: Sequence[Article]) -> list[tuple[int, int]]:
    """Return the index pairs of articles whose hash samples overlap."""
    samples = list(map(_sample_hashes, articles))
    sizes = np.array([len(sample) for sample in samples], int)
    if not sizes.any():
        return []
    _, columns, document_frequencies = np.unique(np.concatenate(samples), return_inverse=True, return_counts=True)
    is_informative = (document_frequencies > 1) & (document_frequencies <= _MAX_DOCUMENT_FREQUENCY)
    incidence = sparse.csr_array((is_informative[columns].astype(np.int32), columns, np.cumsum([0, *sizes])))
    incidence.eliminate_zeros()
    overlaps = sparse.triu(incidence @ incidence.T, k=1)
    is_candidate = overlaps.data >= np.maximum(1, np.minimum(sizes[overlaps.row], sizes[overlaps.col]) / 5)
    return list(zip(overlaps.row[is_candidate].tolist(), overlaps.col[is_candidate].tolist(), strict=True))
