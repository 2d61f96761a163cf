"""The mechanical structure of an article: sentences, tokens, and layout flags. No model is involved."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from enum import IntFlag, auto

import numpy as np
from numpy.typing import NDArray

from nlp.boilerplate import is_boilerplate
from nlp.paragraphs import BLOCK_QUOTE, Extent, merge_extents, split_paragraphs
from nlp.quote_marks import find_quoted_extents
from nlp.sentences import split_sentences
from nlp.tokens import Token, tokenize

MAX_PARAGRAPHS_AFTER_COLON = 12

_TWEET_SIGNATURE = re.compile(r"[-–—] ?[^()\n]{1,60}\(@\w+\),? \w+ \d\d?, \d{4}$")
_IDIOMATIC_OPENER = re.compile(r"(?:(?:With that|That)(?: being)? said|Having said that), +(?=\w)")
_TURN_LABEL = re.compile(r"((?:[A-Z][A-Z.'’-]{0,25} ){0,3}[A-Z][A-Z.'’-]{0,25}|[A-Z][a-z]+(?: [A-Z][\w.'’-]+){0,2}): ")


class Flag(IntFlag):
    """Input features of a token. Those of layout carry context from beyond the encoder's window."""

    IN_QUOTATION_MARKS = auto()
    BLOCK_QUOTE = auto()
    """Embedded tweets too."""
    SPEAKER_TURN = auto()
    """After a "NAME:" label that opens two or more paragraphs."""
    AFTER_COLON = auto()
    NEAR_COLON = auto()
    HEADLINE = auto()
    PARAGRAPH_START = auto()
    SENTENCE_START = auto()
    CAPITALISED = auto()
    UPPER_CASE = auto()


@dataclass(frozen=True)
class ParsedText:
    """Offsets index `text`, which is the title, a newline, and the body from `body_offset` on."""

    text: str
    body_offset: int
    sentences: list[Extent]
    """What the encoder reads: the headline, if any, and the body without `boilerplate`. Each has a token."""
    boilerplate: list[Extent]
    """Sentences that the boilerplate patterns match."""
    quotations: list[Extent]
    tokens: list[Token]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    sentence_bounds: NDArray[np.int64]
    """Sentence `i` has the tokens from `sentence_bounds[i]` up to `sentence_bounds[i + 1]`."""
    flags: NDArray[np.int64]

    def get_token_slice(self, start: int, end: int) -> slice:
        """Return the tokens that overlap the offsets."""
        return slice(int(self.ends.searchsorted(start, "right")), int(self.starts.searchsorted(end)))

    def get_extent(self, tokens: range) -> Extent:
        return Extent(self.tokens[tokens.start].start, self.tokens[tokens.stop - 1].end)

    def get_sentence_tokens(self, index: int) -> range:
        return range(self.sentence_bounds[index], self.sentence_bounds[index + 1])

    def get_sentence_indexes(self) -> NDArray[np.int64]:
        return np.repeat(np.arange(len(self.sentences)), np.diff(self.sentence_bounds))

    def has_flag(self, flag: Flag) -> NDArray[np.bool_]:
        return np.not_equal(self.flags & flag.value, 0)


def parse_text(body: str, title: str, common_words: Container[str]) -> ParsedText:
    text, offset = f"{title}\n{body}", len(title) + 1
    headline = [Extent(len(title) - len(title.lstrip()), len(title.rstrip()))] if title.strip() else []
    content: list[Extent] = []
    boilerplate: list[Extent] = []
    for start, end in split_paragraphs(body):
        (boilerplate if is_boilerplate(body[start:end]) else content).append(Extent(start + offset, end + offset))
    extents, tokens, bounds = [], [], [0]
    for extent in headline + split_sentences(text, content):
        if sentence_tokens := tokenize(text, _skip_idiomatic_opener(text, extent), common_words):
            extents.append(extent)
            tokens += sentence_tokens
            bounds.append(len(tokens))
    parsed = ParsedText(
        text=text,
        body_offset=offset,
        sentences=extents,
        boilerplate=split_sentences(text, boilerplate),
        quotations=merge_extents(find_quoted_extents(text, headline) + find_quoted_extents(text, content)),
        tokens=tokens,
        starts=np.array([token.start for token in tokens], np.int64),
        ends=np.array([token.end for token in tokens], np.int64),
        sentence_bounds=np.array(bounds, np.int64),
        flags=np.array([_get_case_flags(text[start:end]) for start, end, _ in tokens], np.int64),
    )
    parsed.flags[bounds[:-1]] |= Flag.SENTENCE_START.value
    first_tokens = parsed.starts.searchsorted([paragraph.start for paragraph in headline + content])
    parsed.flags[first_tokens[first_tokens < len(tokens)]] |= Flag.PARAGRAPH_START.value
    for flag, extent in (
        (Flag.HEADLINE, Extent(0, offset)),
        *((Flag.IN_QUOTATION_MARKS, quotation) for quotation in parsed.quotations),
        *_find_layout(text, content),
    ):
        parsed.flags[parsed.get_token_slice(*extent)] |= flag.value
    return parsed


_CAPITALISED, _UPPER_CASE = Flag.CAPITALISED.value, Flag.UPPER_CASE.value


def _skip_idiomatic_opener(text: str, sentence: Extent) -> Extent:
    """The encoder takes the "said" of "That said," for a sign of reporting, so it does not read the idiom."""
    opener = _IDIOMATIC_OPENER.match(text, *sentence)
    return Extent(opener.end(), sentence.end) if opener else sentence


def _get_case_flags(word: str) -> int:
    if not word[0].isupper():
        return 0
    return _UPPER_CASE if len(word) > 1 and word.isupper() else _CAPITALISED


def _find_layout(text: str, content: Sequence[Extent]) -> Iterator[tuple[Flag, Extent]]:
    lines = [text[start:end] for start, end in content]
    labels = [_TURN_LABEL.match(line) for line in lines]
    label_counts = Counter(label[1] for label in labels if label)
    colon_index = None
    for index, (paragraph, line, label) in enumerate(zip(content, lines, labels, strict=True)):
        if line.startswith(BLOCK_QUOTE):
            yield Flag.BLOCK_QUOTE, paragraph
        elif signature := _TWEET_SIGNATURE.search(line[-120:]):
            first = content[max(0, index - 1)] if line == signature[0] else paragraph
            yield Flag.BLOCK_QUOTE, Extent(first.start, paragraph.end - len(signature[0]))
        elif label and label_counts[label[1]] > 1:
            yield Flag.SPEAKER_TURN, Extent(paragraph.start + label.end(), paragraph.end)
        if colon_index is not None and index - colon_index <= MAX_PARAGRAPHS_AFTER_COLON:
            yield Flag.AFTER_COLON if index == colon_index + 1 else Flag.NEAR_COLON, paragraph
        if line.endswith(":"):
            colon_index = index
