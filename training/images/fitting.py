"""Fits one linear layer over blocks of features."""

from collections.abc import Sequence

import torch
from torch import nn

PENALTY = 0.001
TEXT_BLOCK_WEIGHT = 0.8
"""The weight of the text block relative to the image block. Chosen by cross-validation, as were `PENALTY`
and the constants in `compute_thresholds`."""


def fit_linear(
    blocks: Sequence[tuple[torch.Tensor, float]], labels: torch.Tensor, seed: int, penalty: float = PENALTY
) -> nn.Linear:
    """Scale each block by its weight, independently of its width. The returned layer takes unscaled features."""
    raw = torch.cat([values for values, _ in blocks], dim=1)
    mean = raw.mean(dim=0)
    scale = torch.cat([weight / (values.std(dim=0) + 1e-3) / values.shape[1] ** 0.5 for values, weight in blocks])
    features, rates = (raw - mean) * scale, _compute_label_rates(labels)
    torch.manual_seed(seed)
    layer = nn.Linear(raw.shape[1], labels.shape[1])
    optimiser = torch.optim.LBFGS(layer.parameters(), max_iter=150, line_search_fn="strong_wolfe")

    def compute_loss() -> torch.Tensor:
        optimiser.zero_grad()
        errors = nn.functional.binary_cross_entropy_with_logits(layer(features), labels, reduction="none").mean(dim=0)
        # Divide by each label's variance, or the penalty would dominate the loss of rare labels.
        total = (errors / (4 * rates * (1 - rates))).sum() + penalty * layer.weight.square().sum()
        total.backward()
        return total

    optimiser.step(compute_loss)
    layer.requires_grad_(False)
    layer.weight.mul_(scale)
    layer.bias.sub_(layer.weight @ mean)
    return layer


def compute_thresholds(labels: torch.Tensor) -> torch.Tensor:
    """Return lower thresholds for rarer techniques. One formula, because most have too few examples to tune."""
    return (0.45 * _compute_label_rates(labels) ** 0.3).clamp(max=0.38)


def _compute_label_rates(labels: torch.Tensor) -> torch.Tensor:
    return labels.mean(dim=0).clamp(0.003, 0.997)
