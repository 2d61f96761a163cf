"""Trains the teacher, labels every text with it and with an entity tagger, and trains the student on those labels."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from nlp.channels import ENTITY_COLUMNS, TOKEN_COLUMNS
from nlp.pieces import VOCABULARY_FILE, MaskedVocabulary
from training.text.batches import BatchBuilder, UnmaskedVocabulary
from training.text.config import TrainingConfig
from training.text.diagnostics import measure_channels
from training.text.examples import Example
from training.text.fitting import DEVICE, fit_model, predict_examples
from training.text.labelling import add_entity_targets, build_labelled_set, write_word_lists
from training.text.model import MultiTaskModel
from training.text.targets import Levels, Targets, add_teacher_predictions

NON_ENTITY_SENTIMENT_RATE = 0.03

log = logging.getLogger(__name__)


def distil_student(
    train_examples: Sequence[Example], dev_examples: Sequence[Example], directory: Path, config: TrainingConfig
) -> tuple[MultiTaskModel, dict[str, dict[str, float]]]:
    """Write the word lists to `directory`. Return the student, and the dev figures of both models."""
    torch.manual_seed(config.seed)
    torch.set_float32_matmul_precision("high" if DEVICE.type == "cuda" else "highest")
    torch.backends.cuda.enable_cudnn_sdp(False)  # it compiles a plan for each batch shape
    common_words = write_word_lists(train_examples, directory, config.student_model)
    train, dev = (
        build_labelled_set(part, common_words, config.worker_count) for part in (train_examples, dev_examples)
    )

    log.info("Training the teacher on %s", DEVICE)
    builder = BatchBuilder(UnmaskedVocabulary(config.teacher_model), common_words, (380, 500), augmentation_rate=0.4)
    teacher = MultiTaskModel(config.teacher_model, dropout=0.1, has_entity_head=False).to(DEVICE)
    fit_model(
        teacher, builder, train.examples, train.targets, config.teacher_schedule, config.worker_count, config.seed
    )
    figures = {"teacher": measure_channels(teacher, builder, dev, config.worker_count)}

    log.info("Labelling %d texts", len(train.examples))
    add_entity_targets(train, common_words, config)
    rng = np.random.default_rng(config.seed)
    for index, predictions in predict_examples(teacher, builder, train.examples, config.worker_count):
        _add_soft_targets(train.targets[index], predictions, rng)
    del teacher

    log.info("Training the student")
    builder = BatchBuilder(
        MaskedVocabulary(directory / VOCABULARY_FILE), common_words, (112, 176), augmentation_rate=0.6
    )
    student = MultiTaskModel(config.student_model, dropout=0.0, has_entity_head=True).to(DEVICE)
    fit_model(
        student, builder, train.examples, train.targets, config.student_schedule, config.worker_count, config.seed
    )
    figures["student"] = measure_channels(student, builder, dev, config.worker_count)
    return student.cpu(), figures


def _add_soft_targets(targets: Targets, predictions: Levels, rng: np.random.Generator) -> None:
    tokens = targets.values.tokens
    columns = slice(TOKEN_COLUMNS["negative"], TOKEN_COLUMNS["positive"] + 1)
    # Sentiment is read only at entities, so the student spends little capacity on it elsewhere.
    is_entity = tokens[:, ENTITY_COLUMNS][:, 1:].sum(1, np.float32) > 0.3
    has_sentiment = (
        is_entity | ~np.isnan(tokens[:, columns.start]) | (rng.random(len(tokens)) < NON_ENTITY_SENTIMENT_RATE)
    )
    add_teacher_predictions(targets, predictions)
    tokens[~has_sentiment, columns] = np.nan
