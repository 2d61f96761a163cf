"""Measures the raw channels of a torch model on dev data."""

import logging
from collections import defaultdict

import numpy as np
from scipy.stats import spearmanr
from sklearn.metrics import precision_recall_curve, roc_auc_score

from nlp.channels import DOCUMENT_COLUMNS, SENTENCE_COLUMNS, TOKEN_COLUMNS
from training.text.batches import BatchBuilder
from training.text.fitting import predict_examples
from training.text.labelling import LabelledSet
from training.text.model import MultiTaskModel

log = logging.getLogger(__name__)

_MEASURED_CHANNELS = ("content", "source", "negative", "positive", "slanted", "loaded", "biased", "slant", "opinion")


def measure_channels(
    model: MultiTaskModel, builder: BatchBuilder, dev: LabelledSet, worker_count: int
) -> dict[str, float]:
    """Measure raw channels, to compare teacher and student. training.evaluation.analysis measures the product."""
    by_corpus = defaultdict(list)
    for index, predictions in predict_examples(model, builder, dev.examples, worker_count):
        by_corpus[dev.examples[index].corpus].append((dev.targets[index].values, predictions))
    figures = {}
    for corpus, pairs in by_corpus.items():
        for level, columns in enumerate((TOKEN_COLUMNS, SENTENCE_COLUMNS, DOCUMENT_COLUMNS)):
            gold, predicted = (
                np.concatenate([pair[side][level] for pair in pairs]).astype(np.float32) for side in (0, 1)
            )
            for name in _MEASURED_CHANNELS:
                if name not in columns:
                    continue
                is_labelled = ~np.isnan(gold[:, columns[name]])
                expected, actual = gold[is_labelled, columns[name]], predicted[is_labelled, columns[name]]
                if len(np.unique(expected)) < 2:
                    continue
                if name == "slant":
                    figures[f"{corpus} slant Spearman"] = round(float(spearmanr(expected, actual).statistic), 3)
                    continue
                precision, recall, _ = precision_recall_curve(expected, actual)
                best_f1 = (2 * precision * recall / (precision + recall + 1e-9)).max()
                figures[f"{corpus} {name} AUC"] = round(float(roc_auc_score(expected, actual)), 3)
                figures[f"{corpus} {name} best F1"] = round(float(best_f1), 3)
    log.info("Dev figures: %s", figures)
    return figures
