"""Evaluates the image scorer end to end, and against the memes paper's baselines."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import f1_score

from scoring.images.scorer import ImageScorer
from training import corpora
from training.corpora import LabelledImage
from training.evaluation.reports import Estimate, Report, bootstrap_metric
from training.images.augmentation import Augmentation, augment_image
from training.images.features import Features, build_label_matrix, load_frozen_models
from training.images.fitting import TEXT_BLOCK_WEIGHT, compute_thresholds, fit_linear
from training.images.train import MEME_AUGMENTATIONS

SEEDS = (0, 1, 2)
_F1 = {average: partial(f1_score, average=average, zero_division=0) for average in ("micro", "macro")}


def iter_image_reports(corpus: Path, weights: Path) -> Iterator[Report]:
    yield build_comparison_report(corpus, weights)
    memes, photos = (corpora.read_images(corpus, kind, "test") for kind in ("memes", "photos"))
    metrics = compute_end_to_end_metrics(memes, photos, weights)
    yield Report("Images: the whole path from pixels", ["Ours"], {name: [value] for name, value in metrics.items()})


def compute_end_to_end_metrics(
    memes: list[LabelledImage], photos: list[LabelledImage], weights: Path
) -> dict[str, Estimate]:
    scorer = ImageScorer(load_frozen_models()[0], weights)

    def predict_labels(images: list[LabelledImage], augmentation: Augmentation) -> torch.Tensor:
        results = scorer.score_images(augment_image(image, augmentation) for image in images)
        return build_label_matrix([[name for name, _ in result.techniques] for result in results])

    metrics: dict[str, Estimate] = {}
    targets = build_label_matrix([meme.techniques for meme in memes]).numpy()
    for augmentation in MEME_AUGMENTATIONS:
        predictions = predict_labels(memes, augmentation).numpy()
        metrics |= {
            f"{name.title()} F1, memes {augmentation}": bootstrap_metric(f1, targets, predictions)
            for name, f1 in _F1.items()
        }
    for augmentation in Augmentation if photos else ():
        metrics[f"Flagged, photos {augmentation}"] = bootstrap_metric(
            np.mean, predict_labels(photos, augmentation).any(dim=1).numpy()
        )
    return metrics


def build_comparison_report(corpus: Path, weights: Path) -> Report:
    """Evaluate without the gates, as the paper does."""
    rows: dict[str, list[float]] = {}
    for use_ocr in (False, True):
        train = Features.from_images(
            corpora.read_images(corpus, "memes", "train"), MEME_AUGMENTATIONS, weights, use_ocr
        )
        test = Features.from_images(corpora.read_images(corpus, "memes", "test"), [Augmentation.NONE], weights, use_ocr)
        runs = [_predict_with_baselines(train, test, seed) for seed in SEEDS]
        for name in runs[0]:
            means = (np.mean([f1(test.labels.numpy(), run[name].numpy()) for run in runs]) for f1 in _F1.values())
            rows.setdefault(name, []).extend(map(float, means))
    columns = [f"{average.title()} F1, {text}" for text in ("corpus's text", "our OCR") for average in _F1]
    return Report("Memes: the paper's comparison, as the mean of three seeds", columns, dict(rows))


def _predict_with_baselines(train: Features, test: Features, seed: int) -> dict[str, torch.Tensor]:
    def predict_probabilities(**weights: float) -> torch.Tensor:
        layer = fit_linear([(getattr(train, name), weight) for name, weight in weights.items()], train.labels, seed)
        return torch.sigmoid(layer(torch.cat([getattr(test, name) for name in weights], dim=1)))

    def predict_most_frequent(count: int) -> torch.Tensor:
        rates = train.labels.mean(dim=0)
        return (rates >= rates.topk(count).values[-1]).expand_as(test.labels)

    image, text = predict_probabilities(embeddings=1), predict_probabilities(text_features=1)
    thresholds = compute_thresholds(train.labels)
    return {
        "Random": torch.rand(test.labels.shape, generator=torch.Generator().manual_seed(seed)) < 0.5,
        "Majority": predict_most_frequent(1),
        "The three commonest": predict_most_frequent(3),
        "Image only": image >= thresholds,
        "Text only": text >= thresholds,
        "Late fusion": (image + text) / 2 >= thresholds,
        "Joint": predict_probabilities(embeddings=1, text_features=TEXT_BLOCK_WEIGHT) >= thresholds,
    }
