"""The PTC corpus's span metric, which gives credit for partial overlap."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import add

from nlp.document import Span
from nlp.paragraphs import Extent, merge_extents


@dataclass(frozen=True)
class SpanCounts:
    predicted: int = 0
    gold: int = 0
    precision_sum: float = 0
    """The sum, over predicted spans, of the share of their characters in gold spans of that technique."""
    recall_sum: float = 0

    def __add__(self, other: SpanCounts) -> SpanCounts:
        return SpanCounts(*map(add, vars(self).values(), vars(other).values(), strict=True))

    @property
    def precision(self) -> float:
        return self.precision_sum / max(1, self.predicted)

    @property
    def recall(self) -> float:
        return self.recall_sum / max(1, self.gold)

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)


def count_span_matches(predicted: Iterable[Span], gold: Iterable[tuple[Extent, str]]) -> dict[str, SpanCounts]:
    """Return the match counts of one article's spans for each technique."""
    extents: defaultdict[str, tuple[list[Extent], list[Extent]]] = defaultdict(lambda: ([], []))
    for span in predicted:
        extents[span.technique][0].append(Extent(span.start, span.end))
    for extent, technique in gold:
        extents[technique][1].append(extent)
    span_counts = {}
    for technique, (predicted_extents, gold_extents) in extents.items():
        predicted_extents, gold_extents = merge_extents(predicted_extents), merge_extents(gold_extents)
        span_counts[technique] = SpanCounts(
            len(predicted_extents),
            len(gold_extents),
            _sum_coverage(predicted_extents, gold_extents),
            _sum_coverage(gold_extents, predicted_extents),
        )
    return span_counts


def sum_span_counts(span_counts: Iterable[SpanCounts]) -> SpanCounts:
    return sum(span_counts, SpanCounts())


def _sum_coverage(spans: Sequence[Extent], references: Sequence[Extent]) -> float:
    return sum(sum(map(span.overlap, references)) / max(1, span.end - span.start) for span in spans)
