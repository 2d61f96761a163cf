"""Paragraphs. In stored text each is one line, and a block quotation's lines start with "> "."""

import itertools
import re
from typing import NamedTuple

BLOCK_QUOTE = "> "
MAX_TEXT_CHARS = 200_000

_BREAKS = r"\n\r\v\f\x1c-\x1e\x85\u2028\u2029"
_LINE = re.compile(rf"\S(?:[^{_BREAKS}]*\S)?")
_WRAP_WIDTHS = range(50, 101)
_SENTENCE_END = re.compile(r"[.!?:…][\"'”’)]*$")


class Extent(NamedTuple):
    """A half-open range of offsets, in code points."""

    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def overlap(self, other: Extent) -> int:
        return max(0, min(self.end, other.end) - max(self.start, other.start))


def merge_extents(extents: list[Extent]) -> list[Extent]:
    """Return the extents in order, with those that overlap joined."""
    joined: list[Extent] = []
    for extent in sorted(extents):
        if joined and extent.start < joined[-1].end:
            joined[-1] = Extent(joined[-1].start, max(joined[-1].end, extent.end))
        else:
            joined.append(extent)
    return joined


def split_paragraphs(text: str) -> list[Extent]:
    """Return each paragraph's extent: a line, or several where the text is hard-wrapped."""
    lines = [Extent(*match.span()) for match in _LINE.finditer(text)]
    if not _is_hard_wrapped([line.of(text) for line in lines]):
        return lines
    joined = lines[:1]
    for previous, line in itertools.pairwise(lines):
        is_adjacent = text.count("\n", previous.end, line.start) == 1
        if is_adjacent and previous.end - previous.start >= _WRAP_WIDTHS.start - 10:
            joined[-1] = Extent(joined[-1].start, line.end)
        else:
            joined.append(line)
    return joined


def _is_hard_wrapped(lines: list[str]) -> bool:
    if max(map(len, lines), default=0) not in _WRAP_WIDTHS:
        return False
    mid_sentence_break_count = sum(
        following[0].islower() and not _SENTENCE_END.search(line[-5:]) for line, following in itertools.pairwise(lines)
    )
    return mid_sentence_break_count >= len(lines) / 4
