"""Prepares the word lists, the gold targets, and entity targets from a pretrained tagger."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

from nlp.channels import ENTITY_COLUMNS
from nlp.hub import REVISIONS
from nlp.parsing import parse_text
from nlp.pieces import VOCABULARY_FILE
from nlp.tokens import COMMON_WORDS_FILE
from training.text.batches import BatchBuilder, UnmaskedVocabulary, group_indexes, load_batches, map_in_workers
from training.text.common_words import find_common_words
from training.text.config import TrainingConfig
from training.text.examples import Example
from training.text.fitting import DEVICE, PREDICTION_BATCH_PIECES, move_inputs
from training.text.targets import Targets, build_gold_targets


@dataclass(frozen=True)
class LabelledSet:
    examples: list[Example]
    targets: list[Targets]


def write_word_lists(examples: Sequence[Example], directory: Path, student_model: str) -> frozenset[str]:
    words = find_common_words(examples)
    (directory / COMMON_WORDS_FILE).write_text("".join(f"{word}\n" for word in words), encoding="utf-8")
    ids = AutoTokenizer.from_pretrained(student_model, revision=REVISIONS.get(student_model)).get_vocab()
    (directory / VOCABULARY_FILE).write_text(
        "".join(f"{piece}\n" for piece in sorted(ids, key=ids.__getitem__)), encoding="utf-8"
    )
    return frozenset(words)


def build_labelled_set(examples: Sequence[Example], common_words: Container[str], worker_count: int) -> LabelledSet:
    """Drops the examples that have no token."""
    groups = group_indexes(examples, range(len(examples)), PREDICTION_BATCH_PIECES)

    def build_group(number: int) -> list[tuple[int, Targets]]:
        texts = {
            index: parse_text(examples[index].text, examples[index].title, common_words) for index in groups[number]
        }
        return [
            (index, build_gold_targets(examples[index], parsed)) for index, parsed in texts.items() if parsed.tokens
        ]

    pairs = [pair for group in map_in_workers(build_group, len(groups), worker_count) for pair in group]
    return LabelledSet([examples[index] for index, _ in pairs], [targets for _, targets in pairs])


@torch.no_grad()
def add_entity_targets(data: LabelledSet, common_words: Container[str], config: TrainingConfig) -> None:
    revision = REVISIONS.get(config.entity_model)
    tagger = AutoModelForTokenClassification.from_pretrained(config.entity_model, revision=revision).to(DEVICE).eval()
    tags = [tagger.config.id2label[index] for index in range(tagger.config.num_labels)]
    # Sums the probabilities of the CoNLL tags into ENTITY_CHANNELS.
    membership = [[part in tag for part in ("B-", "PER", "ORG", "LOC", "MISC")] for tag in tags]
    tag_channels = torch.tensor(membership, dtype=torch.float32, device=DEVICE)
    builder = BatchBuilder(UnmaskedVocabulary(config.entity_model), common_words, (128, 192))
    groups = group_indexes(data.examples, range(len(data.examples)), PREDICTION_BATCH_PIECES)
    for group, batch in zip(
        groups, load_batches(builder, data.examples, None, groups, config.worker_count), strict=True
    ):
        inputs = move_inputs(batch)
        with torch.autocast(DEVICE.type, torch.bfloat16, enabled=DEVICE.type == "cuda"):
            logits = tagger(input_ids=inputs["ids"], attention_mask=inputs["attention_mask"]).logits
        token_logits = logits.flatten(0, 1)[inputs["piece_positions"]][inputs["token_pieces"]].float()
        probabilities = (token_logits.softmax(1) @ tag_channels).clamp(0, 1).half().cpu().numpy()
        for index, values in zip(group, np.split(probabilities, np.cumsum(batch.token_counts)[:-1]), strict=True):
            data.targets[index].values.tokens[:, ENTITY_COLUMNS] = values
