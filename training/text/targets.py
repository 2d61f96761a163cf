"""Training targets as arrays with a row for each token and sentence. NaN means unlabelled."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp.channels import DOCUMENT_CHANNELS, SENTENCE_COLUMNS, TECHNIQUE_COLUMNS, TOKEN_COLUMNS
from nlp.parsing import Flag, ParsedText
from training.text.examples import Example

MIN_TECHNIQUE_SPAN_PROBABILITY = 0.1
GOLD_WEIGHT = 0.5


class Levels(NamedTuple):
    tokens: NDArray[np.float16]
    sentences: NDArray[np.float16]
    documents: NDArray[np.float16]


@dataclass
class Targets:
    token_starts: NDArray[np.int32]
    sentence_starts: NDArray[np.int32]
    values: Levels


def build_gold_targets(example: Example, parsed: ParsedText) -> Targets:
    tokens = np.full((len(parsed.tokens), len(TOKEN_COLUMNS)), np.nan, np.float16)
    sentence_values = np.full((len(parsed.tokens), len(SENTENCE_COLUMNS)), np.nan, np.float16)
    for channel, start, end, value in example.labels:
        rows = parsed.get_token_slice(start + parsed.body_offset, end + parsed.body_offset)
        array, columns = (tokens, TOKEN_COLUMNS) if channel in TOKEN_COLUMNS else (sentence_values, SENTENCE_COLUMNS)
        array[rows, columns[channel]] = np.nan if value is None else value
    content = tokens[:, TOKEN_COLUMNS["content"]]
    content[np.isnan(content) & parsed.has_flag(Flag.BLOCK_QUOTE)] = 1
    sentences = np.fmax.reduceat(sentence_values, parsed.sentence_bounds[:-1])
    document = np.array([[example.document_labels.get(name, np.nan) for name in DOCUMENT_CHANNELS]], np.float16)
    starts = parsed.starts.astype(np.int32)
    return Targets(starts, starts[parsed.sentence_bounds[:-1]], Levels(tokens, sentences, document))


def add_teacher_predictions(targets: Targets, predictions: Levels) -> None:
    """Fill the unlabelled values in place, and average the labelled ones with the teacher's."""
    for gold, predicted in zip(targets.values, predictions, strict=True):
        gold = gold[:, : predicted.shape[1]]
        rows, columns = np.nonzero(~np.isnan(gold))
        blended = GOLD_WEIGHT * gold[rows, columns] + (1 - GOLD_WEIGHT) * predicted[rows, columns]
        gold[:] = predicted
        gold[rows, columns] = blended
    # The technique channels are conditional, so the teacher has no training signal for them outside spans.
    tokens = targets.values.tokens
    tokens[tokens[:, TOKEN_COLUMNS["technique_span"]] < MIN_TECHNIQUE_SPAN_PROBABILITY, TECHNIQUE_COLUMNS] = np.nan


def align_targets(targets: Targets, parsed: ParsedText, origins: NDArray[np.int64]) -> Levels:
    """Return the targets of an edited text. `origins` maps its offsets to the original's, as `apply_edits` gives it."""
    offsets = origins[parsed.starts]
    tokens = targets.values.tokens[(targets.token_starts.searchsorted(offsets, "right") - 1).clip(0)]
    tokens[offsets < 0] = np.nan
    for channel in ("source", "cue", "speaker", "slant_span", "technique_span"):
        tokens[offsets < 0, TOKEN_COLUMNS[channel]] = 0
    last_offsets = offsets[parsed.sentence_bounds[1:] - 1]
    sentences = targets.values.sentences[(targets.sentence_starts.searchsorted(last_offsets, "right") - 1).clip(0)]
    sentences[last_offsets < 0] = np.nan
    return Levels(tokens, sentences, targets.values.documents)
