"""Similarity of two articles, or mean similarity of two clusters, from embeddings, words and time."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, HashingVectorizer
from sklearn.preprocessing import normalize

from clustering.article import Article
from nlp.words import split_lowercase_words

type Floats = NDArray[np.float32]
type Indices = NDArray[np.int64]

EMBEDDING_SIZE = 384
COMPARED_CHARS = 6000
STEM_CHARS = 5
# Smooths the IDF: in a small input, any shared word would otherwise have a weight near 0.
IDF_PRIOR_ARTICLES = 100
SAME_TIME_DAYS = 1
TIME_DECAY_DAYS = 3
MIN_TIME_FACTOR = 0.3
SHORT_TEXT_CHARS = 300
SHORT_TEXT_BOOST = 1.2
"""Scales the vector of a text under `SHORT_TEXT_CHARS`, which shares few words with any other."""
WORDS_ONLY_BOOST = 1.4
"""Scales every vector when there are no embeddings."""

_PAIRS_PER_BATCH = 2000
_ARTICLES_PER_BATCH = 5000


@dataclass(frozen=True)
class Points:
    """Vectors of articles, or cluster means. The dot product of two means is their mean pairwise similarity."""

    dense: Floats
    terms: sparse.csr_array
    days: NDArray[np.float64]
    """NaN where undated."""
    dated_shares: NDArray[np.float64]
    sizes: Floats

    @classmethod
    def from_articles(cls, articles: Sequence[Article], embedding_weight: float) -> Self:
        words = _compute_tfidf(articles)
        boost = np.array(
            [SHORT_TEXT_BOOST if len(article.text) < SHORT_TEXT_CHARS else 1 for article in articles], np.float32
        )
        if any(article.embedding for article in articles):
            zero_embedding = bytes(2 * EMBEDDING_SIZE)
            float16_values = np.frombuffer(
                b"".join(article.embedding or zero_embedding for article in articles), np.float16
            )
            dense_part = float16_values.astype(np.float32)
        else:
            dense_part, boost = _hash_to_dense(words), boost * WORDS_ONLY_BOOST
        words.data *= np.repeat(boost * (1 - embedding_weight) ** 0.5, np.diff(words.indptr))
        dense = dense_part.reshape(-1, EMBEDDING_SIZE) * (boost * embedding_weight**0.5)[:, None]
        days = np.array(
            [article.published.timestamp() / 86400 if article.published else np.nan for article in articles]
        )
        return cls(dense, words, days, np.isfinite(days) * 1.0, np.ones(len(articles), np.float32))

    def __len__(self) -> int:
        return len(self.sizes)

    def select_rows(self, rows: Indices) -> Points:
        return Points(self.dense[rows], self.terms[rows], self.days[rows], self.dated_shares[rows], self.sizes[rows])

    def average_by_label(self, labels: Indices) -> Points:
        """Return the mean of each cluster. `labels` count up from 0; points labelled -1 are excluded."""
        kept = np.flatnonzero(labels >= 0)
        sizes = np.bincount(labels[kept], self.sizes[kept]).astype(np.float32)
        coordinates = (labels[kept].astype(np.int32), kept.astype(np.int32))
        mean = sparse.csr_array((self.sizes[kept] / sizes[labels[kept]], coordinates), shape=(len(sizes), len(self)))
        dated = mean @ self.dated_shares
        days = mean @ np.nan_to_num(self.days * self.dated_shares) / np.where(dated > 0, dated, np.nan)
        terms = mean @ self.terms
        terms.sort_indices()
        return Points(mean @ self.dense, terms, days, dated, sizes)

    def compute_similarity(self, pairs: Indices, others: Points | None = None) -> Floats:
        """Return the similarity of each index pair. The second index refers to `others`, if given."""
        others = others or self
        batches = []
        for chunk in np.array_split(pairs, len(pairs) // _PAIRS_PER_BATCH + 1):
            first, second = chunk.T
            dense_part = np.einsum("ij,ij->i", self.dense[first], others.dense[second])
            term_part = self.terms[first].multiply(others.terms[second]).sum(axis=1)
            # Weight the time decay by the share of dated articles, so that one wrong date cannot dominate a cluster.
            date_weight = np.sqrt(self.dated_shares[first] * others.dated_shares[second])
            batches.append(
                (dense_part + term_part)
                * (1 - date_weight + date_weight * compute_time_factor(self.days[first] - others.days[second]))
            )
        return np.concatenate(batches)

    def find_nearest(self, row: int, others: Points, threshold: float) -> int:
        """Return the index in `others` most similar to point `row`, or -1 if none reaches `threshold`."""
        approximate = others.dense @ self.dense[row] * compute_time_factor(others.days - self.days[row])
        candidates = np.argsort(-approximate)[:10]
        similarity = self.compute_similarity(np.column_stack([np.full(len(candidates), row), candidates]), others)
        return int(candidates[similarity.argmax()]) if similarity.max() >= threshold else -1


def compute_time_factor(gap_days: NDArray[np.floating]) -> Floats:
    """Return the decay factor for `gap_days`. A NaN gap gives 1."""
    excess = np.fmax(np.abs(gap_days).astype(np.float32) - SAME_TIME_DAYS, 0)
    return np.asarray(MIN_TIME_FACTOR + (1 - MIN_TIME_FACTOR) * np.exp(-excess / TIME_DECAY_DAYS))


def extract_stems(text: str) -> list[str]:
    words = (word.partition("'")[0] for word in split_lowercase_words(text))
    return [word[:STEM_CHARS] for word in words if len(word) > 1 and word not in ENGLISH_STOP_WORDS]


def _extract_article_stems(article: Article) -> list[str]:
    return extract_stems(f"{article.title} {article.title} {article.text[:COMPARED_CHARS]}")


def _compute_tfidf(articles: Sequence[Article]) -> sparse.csr_array:
    hasher = HashingVectorizer(analyzer=_extract_article_stems, alternate_sign=False, norm=None, dtype=np.float32)
    # Transform in batches, since the hasher holds every token in memory before it sums them.
    batches = [hasher.transform(batch).copy() for batch in batched(articles, _ARTICLES_PER_BATCH, strict=False)]
    counts = sparse.csr_array(sparse.vstack(batches, format="csr"))
    idf = np.log((len(articles) + IDF_PRIOR_ARTICLES) / (np.bincount(counts.indices) + 1)).astype(np.float32)
    counts.data = (1 + np.log(counts.data)) * idf[counts.indices]
    return normalize(counts, copy=False)


def _hash_to_dense(words: sparse.csr_array) -> Floats:
    """Hash the word vectors into `EMBEDDING_SIZE` columns, as a substitute for embeddings."""
    signs = np.where(words.indices // EMBEDDING_SIZE % 2, -words.data, words.data)
    hashed = sparse.csr_array((signs, words.indices % EMBEDDING_SIZE, words.indptr), (words.shape[0], EMBEDDING_SIZE))
    return np.asarray(hashed.toarray())
