"""The sentence splitter."""

import itertools
import re
from collections.abc import Iterable, Iterator

import sentencex

from nlp.paragraphs import BLOCK_QUOTE, Extent

# sentencex keeps a quotation of several sentences whole, so the marks are replaced with spaces in its input.
_MARKS_AND_LINE_BREAKS = re.compile(r"""["“”«»\r\n]|(?<!\w)['‘]|(?<=[.!?…,])['’]""")
_OPENERS = "\"“«'‘"


def split_sentences(text: str, paragraphs: Iterable[Extent]) -> list[Extent]:
    return [sentence for paragraph in paragraphs for sentence in _split_paragraph(text, paragraph)]


def _split_paragraph(text: str, paragraph: Extent) -> Iterator[Extent]:
    offset = paragraph.start + len(BLOCK_QUOTE) * text.startswith(BLOCK_QUOTE, *paragraph)
    body = text[offset : paragraph.end]
    boundaries = [0, *_find_sentence_starts(body), len(body)]
    for start, end in itertools.pairwise(boundaries):
        sentence = body[start:end]
        if sentence.strip():
            yield Extent(offset + end - len(sentence.lstrip()), offset + start + len(sentence.rstrip()))


def _find_sentence_starts(body: str) -> Iterator[int]:
    unquoted = _MARKS_AND_LINE_BREAKS.sub(" ", body.encode(errors="replace").decode())
    for segment in sentencex.get_sentence_boundaries("en", unquoted)[1:]:
        words = segment["text"].lstrip()
        # In `"Stop!" he said`, the sentence continues.
        if words and not words[0].islower():
            start = segment["end_index"] - len(words)
            while start and body[start - 1] in _OPENERS:
                start -= 1
            if start and (body[start - 1].isspace() or body[start].isupper()):
                yield start
