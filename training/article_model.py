"""Fits the article model to slant ratings, and calibrates it for a real day's news."""

import random
from collections.abc import Container, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import optimize, special
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from nlp.tokens import load_common_words
from scoring.text.linear import FloatArray, LinearModel
from scoring.text.maxent import MaxentModel, build_signal_vector
from scoring.text.signals import compute_signals
from scoring.text.style_model import StyleModel
from training.documents import analyze_articles
from training.rated import MIN_SLANTED_RATING, RatedArticle
from training.style_model import build_unquoted_passage, fit_style_models
from training.text.augmentation import apply_edits, sample_edits

RATING_CUTOFFS = (0.5, 1, 1.5, 2, 2.5)
"""Fitting "at least this rating" for each, with shared weights, teaches the order among mild articles too."""
SIGNAL_PENALTY = 0.01
BASE_RATE = 0.12
"""The assumed share of slanted articles in a day's news. The rated sample of the real day favours politics."""
SIGNAL_ARTICLE_COUNT = 1500
"""Each of these needs a pass of the encoder, and a dozen weights need no more."""
FOLD_COUNT = 5


def fit_article_model(articles: Sequence[RatedArticle], analysis_directory: Path, seed: int) -> MaxentModel:
    """Fit the style model on all of `articles`, and the weights of the signals on a sample."""
    common_words = load_common_words(analysis_directory)
    articles = [_edit_article(article, common_words, seed) for article in articles]
    style_model, held_out_models = cross_fit_style_models(articles, common_words)
    rows = random.Random(seed).sample(range(len(articles)), len(articles))[:SIGNAL_ARTICLE_COUNT]
    sample = [articles[row] for row in rows]
    documents = analyze_articles([(article.text, article.title) for article in sample], analysis_directory)
    signals = [
        compute_signals(document, articles[row].text, held_out_models[row], common_words)
        for row, document in zip(rows, documents, strict=True)
    ]
    return fit_maxent(style_model, np.array(list(map(build_signal_vector, signals))), sample)


def cross_fit_style_models(
    articles: Sequence[RatedArticle], common_words: Container[str]
) -> tuple[StyleModel, dict[int, StyleModel]]:
    """Return the model of all `articles`, and for each index a model that did not see its event, or else its outlet."""
    passages = [build_unquoted_passage(article.text, common_words) for article in articles]
    ratings = np.array([article.slant for article in articles])
    folds = list(GroupKFold(FOLD_COUNT).split(ratings, groups=[row.event or row.source for row in articles]))
    model, *fold_models = fit_style_models(passages, ratings, [np.arange(len(articles)), *(rows for rows, _ in folds)])
    return model, {
        row: fold_model for fold_model, (_, rows) in zip(fold_models, folds, strict=True) for row in rows.tolist()
    }


def fit_maxent(style_model: StyleModel, signals: FloatArray, articles: Sequence[RatedArticle]) -> MaxentModel:
    model = LinearModel(signals.mean(axis=0), signals.std(axis=0) + 1e-9, np.ones(signals.shape[1]))
    features, ratings = model.compute_effects(signals), np.array([article.slant for article in articles])
    weights = fit_ordinal_weights(features, ratings)
    # The other corpora were sampled for slant, so calibrate on the real day.
    is_day = np.array([article.is_from_real_day for article in articles])
    labels = ratings[is_day] >= MIN_SLANTED_RATING
    calibration = LogisticRegression(alpha=0.01).fit((features[is_day] @ weights)[:, None], labels)
    prior_correction = special.logit(BASE_RATE) - special.logit(labels.mean())
    calibrated = replace(model, weights=calibration.coef_[0, 0] * weights)
    return MaxentModel(style_model, calibrated, float(calibration.intercept_[0] + prior_correction))


def fit_ordinal_weights(features: FloatArray, ratings: FloatArray) -> FloatArray:
    """Weights are non-negative: more evidence of slant must never lower a score."""
    targets, feature_count = ratings[:, None] >= RATING_CUTOFFS, features.shape[1]

    def compute_loss_and_gradient(parameters: FloatArray) -> tuple[float, FloatArray]:
        weights, intercepts = np.split(parameters, [feature_count])
        logits = (features @ weights)[:, None] + intercepts
        errors = (special.expit(logits) - targets) / targets.size
        loss = (np.logaddexp(0, logits) - targets * logits).mean() + SIGNAL_PENALTY / 2 * weights @ weights
        return float(loss), np.append(errors.sum(axis=1) @ features + SIGNAL_PENALTY * weights, errors.sum(axis=0))

    bounds = [(0, None)] * feature_count + [(None, None)] * len(RATING_CUTOFFS)
    result = optimize.minimize(compute_loss_and_gradient, np.zeros(len(bounds)), jac=True, bounds=bounds)
    return np.asarray(result.x[:feature_count])


def _edit_article(article: RatedArticle, common_words: Container[str], seed: int) -> RatedArticle:
    """Swap the names of groups at random, among other edits, so that no group's name predicts a rating."""
    joined = f"{article.title.replace('\n', ' ')}\n{article.text}"
    edited, _ = apply_edits(joined, sample_edits(joined, common_words, random.Random(f"{seed} {joined}")))
    title, _, text = edited.partition("\n")
    return replace(article, title=title, text=text)
