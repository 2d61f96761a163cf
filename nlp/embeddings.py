"""Text embeddings from a pretrained MiniLM model."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from nlp.hub import EMBEDDING_REPOSITORY, get_hub_files
from nlp.inference import open_session

FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
MAX_TOKENS = 160


class Embedder:
    def __init__(self, model: Path, tokenizer: Path) -> None:
        self._session = open_session(model)
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)

    def embed_text(self, text: str) -> NDArray[np.float32]:
        """Return a unit vector. Not batched: int8 scales are per batch, so other texts would affect the result."""
        ids = np.array([self._tokenizer.encode(text[: MAX_TOKENS * 8]).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector: NDArray[np.float32] = self._session.run(None, inputs)[0][0].mean(axis=0)
        return vector / np.linalg.norm(vector)


def get_model_files(directory: Path | None = None) -> list[Path]:
    return get_hub_files(EMBEDDING_REPOSITORY, FILES, directory)


@cache
def load_embedder(directory: Path | None = None) -> Embedder:
    return Embedder(*get_model_files(directory))


def embed_to_bytes(text: str, directory: Path | None = None) -> bytes:
    """Return the embedding of `text` in its storage format, float16."""
    return load_embedder(directory).embed_text(text).astype(np.float16).tobytes()
