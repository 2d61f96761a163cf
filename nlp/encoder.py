"""Runs the multi-task encoder with onnxruntime."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp.channels import DOCUMENT_COLUMNS, SENTENCE_COLUMNS, TECHNIQUE_COLUMNS, TOKEN_COLUMNS
from nlp.inference import open_session
from nlp.parsing import ParsedText
from nlp.pieces import MAX_WINDOW_PIECES, VOCABULARY_FILE, MaskedVocabulary, Pieces, split_windows

ENCODER_FILE, HEADS_FILE = "encoder.onnx", "heads.onnx"
WINDOW_PIECES = 128

Probabilities = NDArray[np.float32]


class Predictions(NamedTuple):
    """Uncalibrated probabilities, with the columns that `nlp.channels` names."""

    tokens: Probabilities
    sentences: Probabilities
    document: Probabilities

    def get_token_channel(self, name: str) -> Probabilities:
        return self.tokens[:, TOKEN_COLUMNS[name]]

    def get_sentence_channel(self, name: str) -> Probabilities:
        return self.sentences[:, SENTENCE_COLUMNS[name]]

    def get_document_channel(self, name: str) -> float:
        return float(self.document[DOCUMENT_COLUMNS[name]])

    def get_technique_probabilities(self) -> Probabilities:
        """Return, for each token and each of `TECHNIQUES`, the probability of lying in such a span."""
        return self.tokens[:, TECHNIQUE_COLUMNS] * self.get_token_channel("technique_span")[:, None]


class Encoder:
    def __init__(self, directory: Path) -> None:
        self._vocabulary = MaskedVocabulary(directory / VOCABULARY_FILE)
        self._encoder = open_session(directory / ENCODER_FILE)
        self._heads = open_session(directory / HEADS_FILE, uses_arena=False)

    def predict(self, parsed: ParsedText) -> Predictions:
        if not parsed.tokens:
            shapes = (0, len(TOKEN_COLUMNS)), (0, len(SENTENCE_COLUMNS)), len(DOCUMENT_COLUMNS)
            return Predictions(*(np.zeros(shape, np.float32) for shape in shapes))
        pieces = self._vocabulary.encode(parsed)
        states, sizes = self.compute_states(pieces), pieces.sentence_sizes
        inputs = {
            "states": states,
            "piece_sentences": np.repeat(np.arange(len(sizes)), sizes),
            "sentence_states": np.add.reduceat(states, sizes.cumsum() - sizes) / sizes[:, None].astype(np.float32),
            "token_pieces": pieces.token_pieces,
            "spellings": self._vocabulary.encode_spellings(parsed),
            "token_flags": parsed.flags,
        }
        return Predictions(*self._heads.run(None, inputs))

    def compute_states(self, pieces: Pieces) -> NDArray[np.float32]:
        windows = split_windows(pieces.sentence_sizes, WINDOW_PIECES, MAX_WINDOW_PIECES)
        return np.concatenate([self._encode_window(pieces.ids[window], pieces.flags[window]) for window in windows])

    def _encode_window(self, ids: NDArray[np.int64], flags: NDArray[np.int64]) -> NDArray[np.float32]:
        """Windows run one at a time: that needs no padding, and int8 scales do not depend on other windows."""
        inputs = {
            "ids": np.concatenate([[self._vocabulary.first_id], ids, [self._vocabulary.last_id]]),
            "flags": np.concatenate([[0], flags, [0]]),
        }
        states: NDArray[np.float32] = self._encoder.run(None, inputs)[0]
        return states[1:-1]
