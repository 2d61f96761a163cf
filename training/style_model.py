"""Fits the n-gram, style and readability models to slant ratings."""

from collections.abc import Container, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import Ridge

from nlp.parsing import Flag, parse_text
from scoring.text.features.ngrams import NGRAM_COLUMNS, count_ngrams
from scoring.text.features.passage import Passage, build_passage
from scoring.text.linear import FloatArray, LinearModel, standardize_features
from scoring.text.style_model import MEASURES, StyleModel, build_ngram_vector, compute_measures

MIN_NGRAM_ARTICLES = 20
NGRAM_PENALTY = 1.5
MEASURE_PENALTY = 100


def fit_style_models(
    passages: Sequence[Passage], ratings: FloatArray, row_sets: Iterable[NDArray[np.int64]]
) -> list[StyleModel]:
    """Return one model for each of `row_sets`, fitted on those rows of `passages`."""
    idf = compute_idf(passages)
    ngrams = build_ngram_matrix(passages, idf)
    measures = {family: np.array([compute_measures(passage, family) for passage in passages]) for family in MEASURES}
    models = []
    for rows in row_sets:
        weights = Ridge(NGRAM_PENALTY, tol=1e-3).fit(ngrams[rows], ratings[rows]).coef_
        families = {family: _fit_measures(values[rows], ratings[rows]) for family, values in measures.items()}
        models.append(StyleModel(idf, weights, -float((ngrams[rows] @ weights).mean()), families))
    return models


def build_unquoted_passage(text: str, common_words: Container[str]) -> Passage:
    """Approximate the own voice by the words outside quotation marks, which needs no encoder."""
    parsed = parse_text(text, "", common_words)
    is_quoted = parsed.has_flag(Flag.IN_QUOTATION_MARKS | Flag.BLOCK_QUOTE | Flag.SPEAKER_TURN)
    sentences = map(parsed.get_sentence_tokens, range(len(parsed.sentences)))
    return build_passage([parsed.tokens[index] for index in tokens if not is_quoted[index]] for tokens in sentences)


def build_ngram_matrix(passages: Sequence[Passage], idf: FloatArray) -> sparse.csr_array:
    columns, cells = zip(*(build_ngram_vector(passage, idf) for passage in passages), strict=True)
    rows = (np.concatenate(cells), np.concatenate(columns), np.cumsum([0, *map(len, columns)]))
    matrix = sparse.csr_array(rows, shape=(len(passages), NGRAM_COLUMNS))
    matrix.eliminate_zeros()
    return matrix


def compute_idf(passages: Sequence[Passage]) -> FloatArray:
    columns = np.concatenate([count_ngrams(passage.text)[0] for passage in passages])
    article_counts = np.bincount(columns, minlength=NGRAM_COLUMNS)
    return np.where(article_counts >= MIN_NGRAM_ARTICLES, np.log(len(passages) / (article_counts + 1)) + 1, 0)


def _fit_measures(values: FloatArray, ratings: FloatArray) -> LinearModel:
    mean, scale = values.mean(axis=0), values.std(axis=0) + 1e-9
    fitted = Ridge(MEASURE_PENALTY).fit(standardize_features(values, mean, scale), ratings)
    return LinearModel(mean, scale, fitted.coef_)
