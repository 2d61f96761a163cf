"""Analyses an article: parse it, run the encoder once, and decode the result."""

from functools import cache
from pathlib import Path

from nlp.decoding import decode_document
from nlp.document import Document
from nlp.encoder import Encoder, Predictions
from nlp.manifest import WEIGHTS_DIRECTORY, get_version
from nlp.parsing import parse_text
from nlp.selector import Selectors
from nlp.thresholds import Thresholds
from nlp.tokens import load_common_words


class Analyzer:
    def __init__(self, directory: Path) -> None:
        self.version = get_version(directory)
        self.common_words = load_common_words(directory)
        self._encoder = Encoder(directory)
        self._thresholds = Thresholds.load(directory)
        self._selectors = Selectors.load(directory)

    def analyze_text(self, text: str, title: str = "") -> Document:
        parsed = parse_text(text, title, self.common_words)
        return decode_document(parsed, self._encoder.predict(parsed), self._thresholds, self._selectors, self.version)

    def predict_text(self, text: str, title: str = "") -> Predictions:
        """Return the encoder's raw outputs. Pass a short text as `title` to exempt it from boilerplate removal."""
        return self._encoder.predict(parse_text(text, title, self.common_words))


_load_cached = cache(Analyzer)


def load_analyzer(directory: Path = WEIGHTS_DIRECTORY) -> Analyzer:
    return _load_cached(directory)
