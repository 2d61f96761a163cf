"""Trains the student on the labelled corpora alone, which a CPU can do in about an hour."""

import logging
import random
from collections.abc import Container, Sequence
from itertools import batched
from pathlib import Path

import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from nlp.channels import ENTITY_COLUMNS, TECHNIQUE_COLUMNS, TOKEN_COLUMNS
from nlp.encoder import Encoder
from nlp.parsing import parse_text
from nlp.pieces import VOCABULARY_FILE, MaskedVocabulary
from training.text.batches import BatchBuilder
from training.text.config import TrainingConfig
from training.text.diagnostics import measure_channels
from training.text.examples import Example
from training.text.export import export_student
from training.text.fitting import DEVICE, fit_model
from training.text.labelling import LabelledSet, add_entity_targets, build_labelled_set, write_word_lists
from training.text.model import MultiTaskModel, compute_group_means

ENTITY_TEXT_COUNT, ENTITY_TEXT_CHARS = 1400, 1000
ENTITY_EPOCH_COUNT, ENTITY_BATCH_TEXTS, ENTITY_LEARNING_RATE = 5, 3, 3e-3
TECHNIQUE_EPOCH_COUNT, TECHNIQUE_BATCH_TOKENS, TECHNIQUE_LEARNING_RATE = 4, 1024, 3e-3

log = logging.getLogger(__name__)


def fit_supervised_student(
    train_examples: Sequence[Example], dev_examples: Sequence[Example], directory: Path, config: TrainingConfig
) -> tuple[MultiTaskModel, dict[str, dict[str, float]]]:
    """Write the word lists to `directory`. Return the student and its dev figures."""
    torch.manual_seed(config.seed)
    schedule = config.supervised_schedule
    common_words = write_word_lists(train_examples, directory, config.student_model)
    sampled = [example for example in train_examples if schedule.sampling_rates[example.corpus]]
    train, dev = (build_labelled_set(part, common_words, config.worker_count) for part in (sampled, dev_examples))

    log.info("Training the student on %s", DEVICE)
    builder = BatchBuilder(
        MaskedVocabulary(directory / VOCABULARY_FILE), common_words, (112, 144), augmentation_rate=0.4
    )
    student = MultiTaskModel(config.student_model, dropout=0.0, has_entity_head=True).to(DEVICE)
    student.encoder.get_input_embeddings().weight.requires_grad = False  # most pieces are too rare in one epoch
    fit_model(student, builder, train.examples, train.targets, schedule, config.worker_count, config.seed)
    figures = {"student": measure_channels(student, builder, dev, config.worker_count)}

    log.info("Training the entity head")
    rated = [example for example in sampled if example.corpus == "rated"]
    chosen = random.Random(config.seed).sample(rated, min(len(rated), ENTITY_TEXT_COUNT))
    openings = [Example("rated", example.title, example.text[:ENTITY_TEXT_CHARS]) for example in chosen]
    tagged = build_labelled_set(openings, common_words, config.worker_count)
    add_entity_targets(tagged, common_words, config)
    fit_entity_head(student.cpu(), tagged, common_words, directory, config.seed)

    log.info("Refitting the technique outputs")
    ptc = build_labelled_set(
        [example for example in sampled if example.corpus == "ptc"], common_words, config.worker_count
    )
    refit_technique_outputs(student, ptc, common_words, directory)
    return student, figures


def fit_entity_head(
    student: MultiTaskModel, data: LabelledSet, common_words: Container[str], directory: Path, seed: int
) -> None:
    """Fit the head on fixed encoder states. The int8 export in `directory` computes them once, and quickly."""
    export_student(student, directory)
    encoder, vocabulary = Encoder(directory), MaskedVocabulary(directory / VOCABULARY_FILE)
    rows = []
    for example, targets in zip(data.examples, data.targets, strict=True):
        parsed = parse_text(example.text, example.title, common_words)
        pieces = vocabulary.encode(parsed)
        arrays = encoder.compute_states(pieces)[pieces.token_pieces], vocabulary.encode_spellings(parsed), parsed.flags
        rows.append(
            [*map(torch.from_numpy, arrays), torch.from_numpy(targets.values.tokens[:, ENTITY_COLUMNS]).float()]
        )
    rng = random.Random(seed)
    shuffled = (row for _ in range(ENTITY_EPOCH_COUNT) for row in rng.sample(rows, len(rows)))
    batches = list(batched(shuffled, ENTITY_BATCH_TEXTS, strict=False))
    assert student.entity_head
    optimizer = torch.optim.AdamW(student.entity_head.parameters(), fused=True)
    scheduler = torch.optim.lr_scheduler.OneCycleLR(optimizer, ENTITY_LEARNING_RATE, len(batches), pct_start=0.1)
    for batch in batches:
        *inputs, expected = map(torch.cat, zip(*batch, strict=True))
        binary_cross_entropy_with_logits(student.entity_head(*inputs), expected).backward()
        optimizer.step()
        optimizer.zero_grad()
        scheduler.step()


def refit_technique_outputs(
    student: MultiTaskModel, data: LabelledSet, common_words: Container[str], directory: Path
) -> None:
    """Fit the output layer's technique rows on fixed features, since one epoch of mixed batches underfits them.

    `directory` must hold the student's exported encoder.
    """
    encoder, vocabulary, head = Encoder(directory), MaskedVocabulary(directory / VOCABULARY_FILE), student.head
    columns = slice(TOKEN_COLUMNS["technique_span"], TECHNIQUE_COLUMNS.stop)

    @torch.no_grad()
    def compute_features(example: Example) -> torch.Tensor:
        pieces = vocabulary.encode(parse_text(example.text, example.title, common_words))
        states, count = torch.from_numpy(encoder.compute_states(pieces)), len(pieces.sentence_sizes)
        sentences = torch.repeat_interleave(torch.from_numpy(pieces.sentence_sizes))
        context = head.compute_context(compute_group_means(states, sentences, count), [count])
        return torch.cat([states, head.compute_hidden(states, context, sentences)], 1)[pieces.token_pieces]

    features = torch.cat(list(map(compute_features, data.examples)))
    expected = torch.cat([torch.from_numpy(targets.values.tokens[:, columns]) for targets in data.targets]).float()
    weight = torch.cat([head.local_output.weight, head.context_output.weight], 1)[columns].detach().requires_grad_()
    bias = head.local_output.bias[columns].detach().clone().requires_grad_()
    batches = [
        rows
        for _ in range(TECHNIQUE_EPOCH_COUNT)
        for rows in torch.randperm(len(features)).split(TECHNIQUE_BATCH_TOKENS)
    ]
    optimizer = torch.optim.AdamW([weight, bias], TECHNIQUE_LEARNING_RATE)
    scheduler = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, len(batches))
    for rows in batches:
        logits, values = features[rows] @ weight.T + bias, expected[rows]
        binary_cross_entropy_with_logits(logits, values.nan_to_num(), (~values.isnan()).float()).backward()
        optimizer.step()
        optimizer.zero_grad()
        scheduler.step()
    with torch.no_grad():
        sizes = [head.local_output.in_features, head.context_output.in_features]
        head.local_output.weight[columns], head.context_output.weight[columns] = weight.split(sizes, 1)
        head.local_output.bias[columns] = bias
