"""From a parsed text to the encoder's inputs: word pieces, grouped into windows."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers.models import WordPiece

from nlp.parsing import Flag, ParsedText
from nlp.tokens import NAME, is_name_continuation

VOCABULARY_FILE = "word-pieces.txt"
MAX_PIECES_PER_TOKEN = 6
SPELLING_PIECES = 3
MAX_WINDOW_PIECES = 176


@dataclass(frozen=True)
class Pieces:
    ids: NDArray[np.int64]
    flags: NDArray[np.int64]
    sentence_sizes: NDArray[np.int64]
    token_pieces: NDArray[np.int64]
    """For each token, the index of its first piece. The tokens of a masked name share one."""


def build_pieces(parsed: ParsedText, token_ids: Sequence[Sequence[int]], flags: NDArray[np.int64]) -> Pieces:
    """A token with no ids shares the last piece before it, so it must not start a sentence."""
    lengths = np.fromiter(map(len, token_ids), np.int64, len(token_ids))
    ends = lengths.cumsum()
    return Pieces(
        ids=np.fromiter(chain.from_iterable(token_ids), np.int64),
        flags=np.repeat(flags, lengths),
        sentence_sizes=np.add.reduceat(lengths, parsed.sentence_bounds[:-1]),
        token_pieces=ends - np.maximum(lengths, 1),
    )


def split_windows(sentence_sizes: NDArray[np.int64], target_size: int, max_size: int) -> list[slice]:
    """Pack whole sentences into windows of up to `target_size` pieces. A longer one is alone, cut at `max_size`."""
    windows: list[slice] = []
    start = end = 0
    for size in [*sentence_sizes.tolist(), target_size + 1]:
        if end - start + size > target_size:
            windows += [slice(cut, min(cut + max_size, end)) for cut in range(start, end, max_size)]
            start = end
        end += size
    return windows


class MaskedVocabulary:
    """The student's WordPiece vocabulary, applied to masked tokens."""

    def __init__(self, path: Path) -> None:
        self._model = WordPiece.from_file(str(path), unk_token="[UNK]")
        self.first_id, self.last_id, self.padding_id, self._mask_id = (
            self._model.tokenize(name)[0].id for name in ("[CLS]", "[SEP]", "[PAD]", "[MASK]")
        )
        self._get_ids = lru_cache(maxsize=100_000)(self._compute_ids)
        self._get_spelling = lru_cache(maxsize=100_000)(self._compute_spelling)

    def encode(self, parsed: ParsedText) -> Pieces:
        token_ids = [self._get_ids(token.text) for token in parsed.tokens]
        flags = parsed.flags.copy()
        for index, token in enumerate(parsed.tokens):
            if token.text in (NAME, "-"):
                # Case would tell "GOP" from "Dems".
                flags[index] &= _CASE_MASK
                if not flags[index] & _SENTENCE_START and is_name_continuation(parsed.tokens, index):
                    token_ids[index] = ()
        return build_pieces(parsed, token_ids, flags)

    def encode_spellings(self, parsed: ParsedText) -> NDArray[np.int64]:
        """Return the first pieces of each unmasked token. Only the entity head reads them."""
        return np.array([self._get_spelling(parsed.text[start:end]) for start, end, _ in parsed.tokens], np.int64)

    def _compute_ids(self, token: str) -> tuple[int, ...]:
        if token == NAME:
            return (self._mask_id,)
        decomposed = unicodedata.normalize("NFKD", token[:100].encode(errors="replace").decode())
        plain = "".join(character for character in decomposed if not unicodedata.combining(character))
        parts = plain.replace("'", " ' ").replace(".", " . ").split() or ["?"]
        return tuple(piece.id for part in parts for piece in self._model.tokenize(part))[:MAX_PIECES_PER_TOKEN]

    def _compute_spelling(self, word: str) -> tuple[int, ...]:
        return (self._compute_ids(word.lower()) + (self.padding_id,) * SPELLING_PIECES)[:SPELLING_PIECES]


_CASE_MASK = (~(Flag.CAPITALISED | Flag.UPPER_CASE)).value
_SENTENCE_START = Flag.SENTENCE_START.value
