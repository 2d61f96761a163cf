"""Pairs quotation marks: straight, curly or single, within a paragraph or across several."""

import re
from collections.abc import Iterator, Sequence

from nlp.paragraphs import Extent

MAX_CONTINUATION_CHARS = 1500
"""The maximum distance from the end of a quotation's first paragraph to its closing mark."""

_DOUBLE_MARK = re.compile(r"""``|''|["“”«»„]""")
_SINGLE_OPENER = re.compile(r"""(?<![^\s(\[:–—-])['‘](?!(?:\d\ds?|em|til|n|cause)\b)(?=[\w\[.…#@$£])""")
_SINGLE_CLOSER = re.compile(r"(?<=\S)['’](?!\w)")


def find_quoted_extents(text: str, paragraphs: Sequence[Extent]) -> list[Extent]:
    """Return the quoted extents, including their marks. They may be nested."""
    single_quoted = (extent for paragraph in paragraphs for extent in _find_single_quoted(text, paragraph))
    return [*_find_double_quoted(text, paragraphs), *single_quoted]


def _find_double_quoted(text: str, paragraphs: Sequence[Extent]) -> Iterator[Extent]:
    # From the opening mark to the end of its paragraph: the quotation, unless a closing mark says otherwise.
    pending: Extent | None = None
    for paragraph in paragraphs:
        for index, mark in enumerate(_DOUBLE_MARK.finditer(text, *paragraph)):
            is_opened_in_paragraph = pending is not None and pending.end == paragraph.end
            is_opening = _is_opening_mark(text, mark, paragraph, is_opened_in_paragraph)
            if (
                pending
                and not is_opened_in_paragraph
                and (is_opening or mark.start() - pending.end > MAX_CONTINUATION_CHARS)
            ):
                yield pending
                pending = None
            if is_opening:
                pending = pending or Extent(mark.start(), paragraph.end)
            elif pending:
                yield Extent(pending.start, mark.end())
                pending = None
            elif index == 0 and text[mark.start() - 1] == ",":
                yield Extent(paragraph.start, mark.end())  # a drop capital often loses the opening mark
    if pending:
        yield pending


def _is_opening_mark(text: str, mark: re.Match[str], paragraph: Extent, is_opened_in_paragraph: bool) -> bool:
    """Decide by the adjacent characters first, because the direction of a curly mark is often wrong."""
    before = text[mark.start() - 1] if mark.start() > paragraph.start else " "
    after = text[mark.end()] if mark.end() < paragraph.end else " "
    follows_gap, precedes_gap = before.isspace() or before in "([:–—-", after.isspace() or after in ".,;:!?)]–—-"
    if follows_gap != precedes_gap:
        return follows_gap
    if mark[0] in ('"', "''"):
        return not is_opened_in_paragraph and not before.isdigit() and mark.end() < paragraph.end
    return mark[0] in ("“", "«", "„", "``")


def _find_single_quoted(text: str, paragraph: Extent) -> Iterator[Extent]:
    openers = [mark.start() for mark in _SINGLE_OPENER.finditer(text, *paragraph)]
    for start, limit in zip(openers, [*openers[1:], paragraph.end], strict=False):
        closers = [mark.end() for mark in _SINGLE_CLOSER.finditer(text, start + 2, limit)]
        # The apostrophe of "the drivers' union" is not a closing mark if an unambiguous one follows.
        unambiguous = [end for end in closers if text[end - 2] != "s"]
        starts_speech = start == paragraph.start or text[max(0, start - 2)] in ":,"
        if unambiguous or (closers and (not starts_speech or len(text[start : closers[0]].split()) <= 6)):
            yield Extent(start, (unambiguous or closers)[0])
        elif starts_speech:
            yield Extent(start, paragraph.end)
