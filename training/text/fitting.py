"""The training and prediction loops."""

import logging
import math
import random
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from nlp.channels import DOCUMENT_COLUMNS, SENTENCE_COLUMNS, TOKEN_COLUMNS
from training.text.batches import Batch, BatchBuilder, group_indexes, load_batches
from training.text.examples import Example
from training.text.model import MultiTaskModel
from training.text.targets import Levels, Targets

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
HEAD_LEARNING_RATE = 1e-3
WARMUP_SHARE = 0.05
PREDICTION_BATCH_PIECES = 24_000 if DEVICE.type == "cuda" else 2000
DEFAULT_LOSS_WEIGHT = 0.1
MIN_LABEL_COUNTS = (64, 32, 4)
"""A channel's loss is a mean over at least this many tokens, sentences or documents, so a few cannot dominate."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Schedule:
    epoch_count: int
    batch_pieces: int
    learning_rate: float
    sampling_rates: Mapping[str, float]
    """How often an example of each corpus is seen in an epoch."""
    loss_weights: Mapping[str, float]
    timeout_seconds: float = math.inf
    """The learning rate decays faster if the epochs would take longer."""


def fit_model(
    model: MultiTaskModel,
    builder: BatchBuilder,
    examples: Sequence[Example],
    targets: Sequence[Targets],
    schedule: Schedule,
    worker_count: int,
    seed: int,
) -> None:
    groups = _sample_groups(examples, schedule, random.Random(seed))
    head_parameters = [value for name, value in model.named_parameters() if not name.startswith("encoder.")]
    optimizer = torch.optim.AdamW([{"params": model.encoder.parameters()}, {"params": head_parameters}], fused=True)
    weights = [
        torch.tensor([schedule.loss_weights.get(name, DEFAULT_LOSS_WEIGHT) for name in columns], device=DEVICE)
        for columns in (TOKEN_COLUMNS, SENTENCE_COLUMNS, DOCUMENT_COLUMNS)
    ]
    model.train()
    start_time, losses = time.monotonic(), []
    for step, batch in enumerate(load_batches(builder, examples, targets, groups, worker_count), 1):
        elapsed = time.monotonic() - start_time
        progress = max(step / (len(groups) + 1), elapsed / schedule.timeout_seconds)
        if progress >= 1:
            log.warning("Stopped at step %d of %d: timeout_seconds=%s", step, len(groups), schedule.timeout_seconds)
            break
        scale = min(step / len(groups) / WARMUP_SHARE, (1 - progress) / (1 - WARMUP_SHARE), 1)
        for group, rate in zip(optimizer.param_groups, (schedule.learning_rate, HEAD_LEARNING_RATE), strict=True):
            group["lr"] = rate * scale
        assert batch.targets
        batch_targets = [torch.from_numpy(values).to(DEVICE).float() for values in batch.targets]
        loss = _compute_loss(model(move_inputs(batch), batch.sentence_counts), batch_targets, weights)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.detach())
        if step % 500 == 0:
            log.info("Step %d of %d, %.0f s: loss %.3f", step, len(groups), elapsed, torch.stack(losses).mean().item())
            losses.clear()


@torch.no_grad()
def predict_examples(
    model: MultiTaskModel, builder: BatchBuilder, examples: Sequence[Example], worker_count: int
) -> Iterator[tuple[int, Levels]]:
    """Yield each example's index and probabilities."""
    model.eval()
    groups = group_indexes(examples, range(len(examples)), PREDICTION_BATCH_PIECES)
    for group, batch in zip(groups, load_batches(builder, examples, None, groups, worker_count), strict=True):
        levels = [
            np.split(logits.sigmoid().half().cpu().numpy(), np.cumsum(counts)[:-1])
            for logits, counts in zip(
                model(move_inputs(batch), batch.sentence_counts),
                (batch.token_counts, batch.sentence_counts, [1] * len(group)),
                strict=True,
            )
        ]
        for index, *values in zip(group, *levels, strict=True):
            yield index, Levels(*values)


def move_inputs(batch: Batch) -> dict[str, Tensor]:
    return {name: torch.from_numpy(array).to(DEVICE) for name, array in batch.inputs.items()}


def _sample_groups(examples: Sequence[Example], schedule: Schedule, rng: random.Random) -> list[list[int]]:
    groups = []
    for _ in range(schedule.epoch_count):
        counts = (int(schedule.sampling_rates[example.corpus] + rng.random()) for example in examples)
        indexes = [index for index, count in enumerate(counts) for _ in range(count)]
        rng.shuffle(indexes)
        epoch = group_indexes(examples, indexes, schedule.batch_pieces)
        rng.shuffle(epoch)
        groups += epoch
    return groups


def _compute_loss(logits: Sequence[Tensor], targets: Sequence[Tensor], weights: Sequence[Tensor]) -> Tensor:
    terms = []
    for level_logits, values, level_weights, min_count in zip(logits, targets, weights, MIN_LABEL_COUNTS, strict=True):
        column_count = level_logits.shape[1]  # the teacher has no entity columns
        values = values[:, :column_count]
        is_labelled = ~values.isnan()
        losses = binary_cross_entropy_with_logits(level_logits, values.nan_to_num(), reduction="none") * is_labelled
        terms.append((losses.sum(0) / is_labelled.sum(0).clamp(min=min_count) * level_weights[:column_count]).sum())
    return torch.stack(terms).sum()
