"""The text scorer's result types. Offsets index the input text in code points. Imports no model library.

Assessments are stored as JSON and those of earlier releases must load, so only append fields, with defaults.
"""

from bisect import bisect_right
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from nlp.document import Voice
from nlp.paragraphs import Extent

MIN_WORDS = 80
BANDS = ("Plain", "Mostly plain", "Mixed", "Loaded", "Heavily loaded")
BAND_EDGES = (0.1, 0.25, 0.5, 0.75)


class Abstention(StrEnum):
    TOO_SHORT = "too_short"
    NOT_ENGLISH = "not_english"
    SCORING_FAILED = "scoring_failed"


class Sentence(NamedTuple):
    start: int
    end: int
    score: float
    """The sentence is flagged if this is at least `FLAG_THRESHOLD`."""
    voice: Voice
    weight: float
    """The sentence's share of the article's own-voice slant; 0 in any other voice."""


class Span(NamedTuple):
    start: int
    end: int
    technique: str
    confidence: float
    voice: Voice
    is_named: bool
    """Whether `confidence` reaches the threshold for displaying the technique's name."""
    speaker: str | None = None
    """Whose words these are, if they are not the outlet's and the article names the source."""


class Influence(NamedTuple):
    family: str
    effect: float
    """The contribution to the score's log-odds, relative to the mean training article."""
    share: float


@dataclass(frozen=True)
class Assessment:
    """`score` and `reason` are mutually exclusive. A text that is too short still has `sentences` and `spans`."""

    score: float | None = None
    reason: Abstention | None = None
    sentences: list[Sentence] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    quotes: list[Extent] = field(default_factory=list)
    headline_spans: list[Span] = field(default_factory=list)
    influences: list[Influence] = field(default_factory=list)
    explanation: list[str] = field(default_factory=list)
    """Short sentences on why the score is what it is. They contain no text from the article."""
    is_leisure: bool = False
    """Whether the text is about sport or entertainment. It has no effect on `score`."""

    def get_sentence_index(self, offset: int) -> int:
        return bisect_right(self.sentences, offset, key=lambda sentence: sentence.start) - 1


def get_band_index(score: float) -> int:
    """Return an index into `BANDS`."""
    return bisect_right(BAND_EDGES, score)


def get_band_name(score: float | None) -> str | None:
    return None if score is None else BANDS[get_band_index(score)]
