"""Masked sentences, with the derived forms that the feature families use."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from nlp.document import Document, Voice
from nlp.paragraphs import Extent
from nlp.tokens import Token, is_word, merge_names, tokenize
from scoring.manifest import read_lexicons

MAX_OPENER_TOKENS = 4

_REPORTING_WORDS = frozenset(read_lexicons()["reporting"])


@dataclass(frozen=True)
class Passage:
    sentences: list[list[str]]

    @cached_property
    def text(self) -> str:
        return " ".join(chain.from_iterable(self.sentences))

    @cached_property
    def words(self) -> list[str]:
        return [token for token in chain.from_iterable(self.sentences) if is_word(token)]

    @cached_property
    def counts(self) -> Counter[str]:
        """Counts of all tokens, including punctuation."""
        return Counter(chain.from_iterable(self.sentences))

    def compute_rate(self, count: float) -> float:
        return count / max(1, len(self.words))


def build_own_passage(document: Document, text: str, common_words: Container[str]) -> Passage:
    """Return the masked tokens of `text` that are in the outlet's own voice, without boilerplate."""
    sentences = (
        tokenize(text, Extent(sentence.start, sentence.end), common_words)
        for sentence in document.sentences
        if not sentence.is_boilerplate
    )
    return build_passage(
        [token for token in tokens if document.get_voice(token.start) is Voice.OWN] for tokens in sentences
    )


def build_passage(sentences: Iterable[Sequence[Token]]) -> Passage:
    parts = (_drop_reporting_opener([token.text for token in merge_names(tokens)]) for tokens in sentences)
    return Passage([part for part in parts if any(map(is_word, part))])


def _drop_reporting_opener(tokens: list[str]) -> list[str]:
    """Reporting verbs mark straight news, but "That said," reports nothing, and must not lower a score."""
    if "," not in tokens[: MAX_OPENER_TOKENS + 1]:
        return tokens
    comma_index = tokens.index(",")
    return tokens if _REPORTING_WORDS.isdisjoint(tokens[:comma_index]) else tokens[comma_index + 1 :]
