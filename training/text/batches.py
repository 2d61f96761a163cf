"""Turns examples into model inputs. Texts are parsed again for each batch, so that each epoch has new edits."""

import gc
import random
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoTokenizer

from nlp.hub import REVISIONS
from nlp.parsing import ParsedText, parse_text
from nlp.pieces import MAX_PIECES_PER_TOKEN, MaskedVocabulary, Pieces, build_pieces, split_windows
from training.text.augmentation import apply_edits, sample_edits
from training.text.examples import Example
from training.text.targets import Levels, Targets, align_targets

CHARS_PER_PIECE = 4.6
MAX_SHORT_TEXT_CHARS = 500
_PLAIN_QUOTES = str.maketrans("“”‘’", "\"\"''")


class UnmaskedVocabulary:
    """A pretrained model's own vocabulary, applied to the original text of each token."""

    def __init__(self, model_name: str) -> None:
        tokenizer = AutoTokenizer.from_pretrained(model_name, revision=REVISIONS.get(model_name))
        self._tokenizer = tokenizer.backend_tokenizer
        self._unknown_id = tokenizer.unk_token_id
        self.first_id, self.last_id = tokenizer.cls_token_id, tokenizer.sep_token_id
        self.padding_id = tokenizer.pad_token_id
        self._get_ids = lru_cache(maxsize=200_000)(self._compute_ids)

    def encode(self, parsed: ParsedText) -> Pieces:
        text = parsed.text
        token_ids = [
            self._get_ids(text[start:end], not text[start - 1 : start].strip()) for start, end, _ in parsed.tokens
        ]
        return build_pieces(parsed, token_ids, parsed.flags)

    def _compute_ids(self, word: str, follows_space: bool) -> list[int]:
        plain = " " * follows_space + word.translate(_PLAIN_QUOTES).encode(errors="replace").decode()
        ids = self._tokenizer.encode(plain, add_special_tokens=False).ids
        return ids[:MAX_PIECES_PER_TOKEN] or [self._unknown_id]


class Batch(NamedTuple):
    inputs: dict[str, NDArray[np.int64]]
    sentence_counts: list[int]
    token_counts: list[int]
    targets: Levels | None


@dataclass
class BatchBuilder:
    vocabulary: MaskedVocabulary | UnmaskedVocabulary
    common_words: Container[str]
    window_sizes: tuple[int, int]
    """The range from which the window size of each training batch is drawn. Prediction uses its middle."""
    augmentation_rate: float = 0

    def build_batch(self, examples: Sequence[Example], targets: Sequence[Targets] | None, seed: int) -> Batch:
        if targets is None:
            texts = [parse_text(example.text, example.title, self.common_words) for example in examples]
            return self._collate_texts(texts, sum(self.window_sizes) // 2, None)
        rng = random.Random(seed)
        augmented = [self._augment_example(*pair, rng) for pair in zip(examples, targets, strict=True)]
        texts, levels = [text for text, _ in augmented], [level for _, level in augmented]
        joined = Levels(*map(np.concatenate, zip(*levels, strict=True)))
        return self._collate_texts(texts, rng.randint(*self.window_sizes), joined)

    def _augment_example(self, example: Example, targets: Targets, rng: random.Random) -> tuple[ParsedText, Levels]:
        if rng.random() < self.augmentation_rate:
            original = f"{example.title}\n{example.text}"
            edited, origins = apply_edits(original, sample_edits(original, self.common_words, rng))
            title, _, body = edited.partition("\n")
            parsed = parse_text(body, title, self.common_words)
            if parsed.tokens:
                return parsed, align_targets(targets, parsed, origins)
        return parse_text(example.text, example.title, self.common_words), targets.values

    def _collate_texts(self, texts: Sequence[ParsedText], window_size: int, targets: Levels | None) -> Batch:
        encoded = [self.vocabulary.encode(parsed) for parsed in texts]
        piece_counts = np.array([len(pieces.ids) for pieces in encoded])
        lengths = []
        for pieces in encoded:
            # Windows of similar size need less padding. The slack allows for cutting only between sentences.
            window_count = -(-len(pieces.ids) // window_size)
            size = min(window_size, len(pieces.ids) // window_count + 40)
            windows = split_windows(pieces.sentence_sizes, size, self.window_sizes[1])
            lengths += [window.stop - window.start for window in windows]
        positions, ends = np.arange(-(-(max(lengths) + 2) // 8) * 8), np.array(lengths)[:, None] + 1
        is_piece = (positions > 0) & (positions < ends)
        ids = np.where(positions == ends, self.vocabulary.last_id, self.vocabulary.padding_id)
        ids[:, 0] = self.vocabulary.first_id
        ids[is_piece] = np.concatenate([pieces.ids for pieces in encoded])
        flags = np.zeros_like(ids)
        flags[is_piece] = np.concatenate([pieces.flags for pieces in encoded])
        sentence_sizes = np.concatenate([pieces.sentence_sizes for pieces in encoded])
        first_pieces = piece_counts.cumsum() - piece_counts
        inputs = {
            "ids": ids,
            "flags": flags,
            "attention_mask": (positions <= ends).astype(np.int64),
            "piece_positions": np.flatnonzero(is_piece),
            "piece_sentences": np.repeat(np.arange(len(sentence_sizes)), sentence_sizes),
            "piece_documents": np.repeat(np.arange(len(texts)), piece_counts),
            "token_pieces": np.concatenate(
                [p.token_pieces + first for p, first in zip(encoded, first_pieces, strict=True)]
            ),
            "token_flags": np.concatenate([parsed.flags for parsed in texts]),
        }
        if isinstance(self.vocabulary, MaskedVocabulary):
            inputs["spellings"] = np.concatenate([self.vocabulary.encode_spellings(parsed) for parsed in texts])
        return Batch(inputs, [len(text.sentences) for text in texts], [len(text.tokens) for text in texts], targets)


def group_indexes(examples: Sequence[Example], indexes: Sequence[int], piece_budget: int) -> list[list[int]]:
    """Group `indexes` into batches. Single sentences get smaller batches of their own, which limits padding."""
    batches = []
    for is_short in (False, True):
        remaining = 0.0
        for index in indexes:
            length = len(examples[index].text)
            if (length <= MAX_SHORT_TEXT_CHARS) == is_short:
                if remaining <= 0:
                    batches.append(list[int]())
                    remaining = piece_budget * CHARS_PER_PIECE / (2 if is_short else 1)
                batches[-1].append(index)
                remaining -= length
    return batches


def load_batches(
    builder: BatchBuilder,
    examples: Sequence[Example],
    targets: Sequence[Targets] | None,
    groups: Sequence[list[int]],
    worker_count: int,
) -> Iterator[Batch]:
    """Yield a batch for each of `groups`, in order. Workers are forked, so they share the examples."""

    def build_batch(number: int) -> Batch:
        batch_targets = [targets[index] for index in groups[number]] if targets else None
        return builder.build_batch([examples[index] for index in groups[number]], batch_targets, number)

    return map_in_workers(build_batch, len(groups), worker_count)


def map_in_workers(function: Any, count: int, worker_count: int) -> Iterator[Any]:
    """Yield `function(index)` for each index below `count`, in order and with bounded prefetching."""
    context = "fork" if worker_count else None
    indexes: Any = range(count)
    yield from torch.utils.data.DataLoader(
        indexes,
        batch_size=None,
        collate_fn=function,
        num_workers=worker_count,
        multiprocessing_context=context,
        worker_init_fn=lambda _: gc.freeze(),  # a forked worker must not collect the parent's CUDA tensors
    )
