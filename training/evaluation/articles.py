"""Evaluates the article score on model-labelled ratings and on people's labels, beside the Proppy baseline."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

from nlp.document import Genre
from scoring.text.assessment import BAND_EDGES
from scoring.text.linear import FloatArray
from scoring.text.scorer import get_abstention_reason
from training import corpora, rated
from training.baselines import proppy
from training.corpora import MAINSTREAM, SLANTED_CLASSES, AnnotatedArticle, LabelledArticle
from training.evaluation.assessments import score_articles
from training.evaluation.reports import Estimate, Report, bootstrap_metric
from training.rated import MAX_STRAIGHT_RATING, MIN_SLANTED_RATING, RatedArticle

LENGTH_STRATA = 5
MIN_PAIR_DIFFERENCE = 0.5
OUTLET_SAMPLE_SIZE = 400

ScoreFunction = Callable[[Sequence[tuple[str, str]]], FloatArray]
"""From texts and their titles to scores."""


def build_score_report(corpus: Path, weights: Path) -> Report:
    proppy_model = proppy.fit_proppy(corpora.read_outlet_articles(corpus, "train"))
    baseline = compute_score_metrics(
        corpus, lambda pairs: proppy_model.predict_proba([text for text, _ in pairs])[:, 1]
    )
    ours = compute_score_metrics(corpus, lambda pairs: score_articles(pairs, weights))
    # Proppy's probabilities are not calibrated to our bands.
    rows = {name: [None if "shown as" in name else baseline[name], ours[name]] for name in ours}
    return Report("Article scores, with 95% intervals", ["Proppy", "Ours"], dict(rows))


def compute_score_metrics(corpus: Path, score: ScoreFunction) -> dict[str, Estimate]:
    metrics = {}
    for title, articles in (
        ("rated/dev", rated.read_rated_articles(corpus, "dev")),
        ("Second dev set", rated.read_extra_rated_articles(corpus, "dev")),
    ):
        for name, estimate in compute_rating_metrics(articles, score).items():
            metrics[f"{title} (model-labelled): {name}"] = estimate
    return (
        metrics
        | compute_hyperpartisan_metrics(corpora.read_hyperpartisan_articles(corpus), score)
        | _compute_ptc_metrics(corpora.read_ptc_articles(corpus, "test"), score)
        | _compute_outlet_metrics(corpora.read_outlet_articles(corpus, "test"), score)
    )


def compute_rating_metrics(articles: Sequence[RatedArticle], score: ScoreFunction) -> dict[str, Estimate]:
    articles, scores = _score_eligible_articles(articles, score)
    ratings = np.array([article.slant for article in articles])
    is_news = np.array([article.genre == Genre.NEWS for article in articles])
    events, credits = zip(*compare_event_pairs(articles, scores), strict=True)
    return {
        "Spearman": bootstrap_metric(_compute_spearman, scores, ratings),
        "Spearman, news only": bootstrap_metric(_compute_spearman, scores[is_news], ratings[is_news]),
        "pairs within an event in the right order": bootstrap_metric(np.mean, credits, groups=events),
        "slanted shown as Plain": bootstrap_metric(np.mean, scores[ratings >= MIN_SLANTED_RATING] < BAND_EDGES[0]),
        "straight shown as Mixed or above": bootstrap_metric(
            np.mean, scores[ratings <= MAX_STRAIGHT_RATING] >= BAND_EDGES[1]
        ),
    }


def compare_event_pairs(articles: Sequence[RatedArticle], scores: FloatArray) -> list[tuple[str, float]]:
    """Return the event and credit of each pair that the ratings order: 1 if the scores agree, 0.5 if they tie."""
    events = defaultdict(list)
    for article, score in zip(articles, scores.tolist(), strict=True):
        if article.event:
            events[article.event].append((article.slant, score))
    return [
        (event, float(1 + np.sign(second[1] - first[1])) / 2)
        for event, members in events.items()
        for first, second in combinations(sorted(members), 2)
        if second[0] - first[0] >= MIN_PAIR_DIFFERENCE
    ]


def compute_hyperpartisan_metrics(articles: Sequence[LabelledArticle], score: ScoreFunction) -> dict[str, Estimate]:
    """No model is fitted on these articles. Intervals resample outlets."""
    articles, scores = _score_eligible_articles(articles, score)
    labels, outlets = [article.is_slanted for article in articles], [article.source for article in articles]
    strata = np.argsort(np.argsort([len(article.text) for article in articles])) * LENGTH_STRATA // len(articles)
    return {
        "Hyperpartisan AUC": bootstrap_metric(_compute_auc, labels, scores, groups=outlets),
        "Hyperpartisan AUC among articles of like length": bootstrap_metric(
            _compute_stratified_auc, labels, scores, strata, groups=outlets
        ),
    }


def build_proppy_report(corpus: Path) -> Report:
    """Reproduce the paper's experiment: a family that memorises outlets fails on unseen outlets."""
    articles = proppy.select_propaganda_and_mainstream(corpora.read_outlet_articles(corpus, "train"))
    train_rows, seen = train_test_split(articles, test_size=0.25, random_state=0)
    unseen = proppy.select_propaganda_and_mainstream(corpora.read_outlet_articles(corpus, "test"))
    report = Report(
        "Proppy's feature families: AUC, propaganda against mainstream", ["Seen outlets", "Unseen outlets"], {}
    )
    for family in proppy.FAMILIES:
        model = proppy.fit_proppy(train_rows, family)
        report.rows[family] = [
            _compute_auc([row.is_slanted for row in rows], model.decision_function([row.text for row in rows]))
            for rows in (seen, unseen)
        ]
    return report


def _compute_ptc_metrics(articles: Sequence[AnnotatedArticle], score: ScoreFunction) -> dict[str, Estimate]:
    # The title is the first line.
    eligible = [
        (text, title, len(article.spans) / len(article.text.split()))
        for article in articles
        for title, _, text in [article.text.partition("\n")]
        if not get_abstention_reason(text)
    ]
    scores, densities = score([row[:2] for row in eligible]), [row[2] for row in eligible]
    return {"Spearman with PTC's spans per word": bootstrap_metric(_compute_spearman, scores, densities)}


def _compute_outlet_metrics(articles: Sequence[LabelledArticle], score: ScoreFunction) -> dict[str, Estimate]:
    sample = random.Random(0).sample(articles, min(len(articles), OUTLET_SAMPLE_SIZE))
    articles, scores = _score_eligible_articles(sample, score)
    labels, outlets = np.array([row.label for row in articles]), np.array([row.source for row in articles])
    return {
        f"AUC against mainstream outlets: {label}": bootstrap_metric(
            _compute_auc, labels[mask] == label, scores[mask], groups=outlets[mask]
        )
        for label in SLANTED_CLASSES
        for mask in [np.isin(labels, [label, MAINSTREAM])]
    }


def _score_eligible_articles[T: (RatedArticle, LabelledArticle)](
    articles: Sequence[T], score: ScoreFunction
) -> tuple[list[T], FloatArray]:
    eligible = [article for article in articles if not get_abstention_reason(article.text)]
    return eligible, score([(article.text, article.title) for article in eligible])


def _compute_spearman(first: FloatArray, second: FloatArray) -> float:
    return float(spearmanr(first, second).statistic)


def _compute_auc(labels: Sequence[bool] | FloatArray, scores: FloatArray) -> float:
    return float(roc_auc_score(labels, scores)) if len(set(labels)) == 2 else np.nan


def _compute_stratified_auc(labels: FloatArray, scores: FloatArray, strata: FloatArray) -> float:
    return float(
        np.mean([_compute_auc(labels[strata == stratum], scores[strata == stratum]) for stratum in set(strata)])
    )
