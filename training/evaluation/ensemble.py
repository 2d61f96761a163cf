"""Evaluates the sentence-level paper's feature families, and the gain from stacking them with the encoder."""

import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score, precision_score, recall_score, roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline

from scoring.manifest import get_analysis_directory
from scoring.text.linear import FloatArray
from training.baselines.sentence_features import build_feature_families
from training.corpora import AnnotatedArticle, read_ptc_articles
from training.documents import analyze_articles
from training.evaluation.analysis import score_lines
from training.evaluation.reports import Report

ENCODER = "Our encoder"


def build_ensemble_report(corpus: Path, weights: Path) -> Report:
    """Fit the base models on train, and the meta-model on their held-out predictions for dev."""
    splits = {name: read_ptc_articles(corpus, name) for name in ("train", "dev", "test")}
    texts = {name: [line.of(row.text) for row in rows for line in row.lines] for name, rows in splits.items()}
    labels = {name: [label for row in rows for label in row.line_labels] for name, rows in splits.items()}
    dev, test, microseconds = {}, {}, {}
    for name, features in build_feature_families().items():
        member = make_pipeline(features, LogisticRegression(alpha=1.25, class_weight="balanced", max_iter=500))
        member.fit(texts["train"], labels["train"])
        start_time = time.perf_counter()
        dev[name], test[name] = (member.decision_function(texts[split]) for split in ("dev", "test"))
        microseconds[name] = round((time.perf_counter() - start_time) * 1e6 / len(texts["dev"] + texts["test"]))
    dev[ENCODER], test[ENCODER] = (_compute_encoder_logits(splits[split], weights) for split in ("dev", "test"))
    articles = [index for index, row in enumerate(splits["dev"]) for _ in row.lines]

    def fit_stack(names: Sequence[str]) -> tuple[FloatArray, float]:
        """Return the stack's logits for test, and its AUC on dev by cross-validation."""
        meta, inputs = LogisticRegression(class_weight="balanced"), np.column_stack([dev[name] for name in names])
        held_out = cross_val_predict(
            meta, inputs, labels["dev"], groups=articles, cv=GroupKFold(5), method="decision_function"
        )
        logits = meta.fit(inputs, labels["dev"]).decision_function(np.column_stack([test[name] for name in names]))
        return logits, roc_auc_score(labels["dev"], held_out)

    def compute_metrics(logits: FloatArray) -> list[float]:
        return [
            metric(labels["test"], logits >= 0) for metric in (accuracy_score, precision_score, recall_score, f1_score)
        ]

    encoder_auc = fit_stack([ENCODER])[1]
    report = Report(
        "Sentence-level families and their stack, PTC test",
        ["Accuracy", "Precision", "Recall", "F1", "Dev AUC added to the encoder", "µs a sentence"],
        {
            name: [*compute_metrics(test[name]), fit_stack([ENCODER, name])[1] - encoder_auc, cost]
            for name, cost in microseconds.items()
        },
    )
    report.rows[ENCODER] = [*compute_metrics(test[ENCODER]), None, None]
    for title, names in (("Stack without the encoder", list(microseconds)), ("Stack of all", list(dev))):
        logits, auc = fit_stack(names)
        report.rows[title] = [*compute_metrics(logits), auc - encoder_auc, None]
    return report


def _compute_encoder_logits(articles: Sequence[AnnotatedArticle], weights: Path) -> FloatArray:
    documents = analyze_articles([(article.text, "") for article in articles], get_analysis_directory(weights))
    probabilities = score_lines(list(zip(articles, documents, strict=True)), "loaded")
    return np.asarray(logit(np.clip(probabilities, 0.001, 0.999)))
