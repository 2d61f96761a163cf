"""Rebuilds the image scorer's gates and head."""

import logging
from collections.abc import Sequence
from pathlib import Path

import torch
from sklearn.model_selection import GroupKFold
from torch import nn

from nlp.manifest import compute_digest
from scoring.images.heads import Heads
from scoring.images.result import BASE_MODEL
from scoring.manifest import IMAGE_WEIGHTS, get_analysis_directory, write_manifest
from training import corpora
from training.images.augmentation import Augmentation
from training.images.features import Features
from training.images.fitting import TEXT_BLOCK_WEIGHT, compute_thresholds, fit_linear

MEME_AUGMENTATIONS = (Augmentation.NONE, Augmentation.RESHAPED)
GATE_PENALTY = 4e-5
EARLY_GATE_FALSE_NEGATIVE_RATE = 0.01
"""The share of memes, including augmented ones, that each of the first two gates may reject."""
MESSAGE_GATE_FALSE_POSITIVE_RATE = 0.012
"""The share of photos, including those with logos and captions, that the message gate may pass."""

log = logging.getLogger(__name__)


def train_image_heads(corpus: Path, weights: Path, seed: int) -> str:
    """Use the analysis weights of `weights`, write to its `images` subdirectory, and return the new version."""
    log.info("Extracting features from the memes and photos")
    meme_files, photo_files = (corpora.read_images(corpus, kind, "train") for kind in ("memes", "photos"))
    memes = Features.from_images(meme_files, MEME_AUGMENTATIONS, weights)
    photos = Features.from_images(photo_files, list(Augmentation), weights)
    early_features, embeddings, text_features = (
        torch.cat([getattr(memes, name), getattr(photos, name)])
        for name in ("early_features", "embeddings", "text_features")
    )
    is_meme = torch.arange(len(early_features)) < len(memes.names)
    names = memes.names + photos.names

    def fit_gate(blocks: Sequence[tuple[torch.Tensor, float]], mask: torch.Tensor, quantile: float) -> nn.Linear:
        """Set the bias so that zero is the `quantile` of the out-of-fold logits of the rows in `mask`."""
        labels, held_out = is_meme[:, None].float(), torch.zeros(len(names))
        for train_rows, test_rows in GroupKFold(5).split(names, groups=names):
            layer = fit_linear(
                [(block[train_rows], weight) for block, weight in blocks], labels[train_rows], seed, GATE_PENALTY
            )
            held_out[test_rows] = layer(torch.cat([block[test_rows] for block, _ in blocks], dim=1))[:, 0]
        layer = fit_linear(blocks, labels, seed, GATE_PENALTY)
        layer.bias.sub_(held_out[mask].quantile(quantile))
        log.info("Gate pass rates for memes and photos: %s", _format_pass_rates(held_out, mask, quantile, is_meme))
        return layer

    heads = Heads()
    heads.early_exit_gate = fit_gate([(early_features, 1)], is_meme, EARLY_GATE_FALSE_NEGATIVE_RATE)
    heads.ocr_gate = fit_gate([(early_features, 1), (embeddings, 1)], is_meme, EARLY_GATE_FALSE_NEGATIVE_RATE)
    heads.message_gate = fit_gate(
        [(early_features, 1), (embeddings, 1), (text_features, 0.3)], ~is_meme, 1 - MESSAGE_GATE_FALSE_POSITIVE_RATE
    )
    heads.techniques = fit_linear([(memes.embeddings, 1), (memes.text_features, TEXT_BLOCK_WEIGHT)], memes.labels, seed)
    heads.thresholds = compute_thresholds(memes.labels)

    directory = weights / IMAGE_WEIGHTS.name
    directory.mkdir(exist_ok=True)
    heads.save(directory)
    data = {"Memes": len(meme_files), "Photos": len(photo_files)}
    analysis_digest = compute_digest(get_analysis_directory(weights))
    return write_manifest(
        directory, "image", base_model=BASE_MODEL, analysis_digest=analysis_digest, seed=seed, training_data=data
    )


def _format_pass_rates(logits: torch.Tensor, mask: torch.Tensor, quantile: float, is_meme: torch.Tensor) -> str:
    passes = (logits > logits[mask].quantile(quantile)).float()
    return f"{passes[is_meme].mean():.1%} and {passes[~is_meme].mean():.1%}"
