"""The result of analysing one article. Offsets are code points of the text as given. Imports no model code."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from nlp.paragraphs import Extent

FLAG_THRESHOLD = 0.5
SENTIMENT_THRESHOLD = 1 / 3
"""An entity's `sentiment` is negative or positive from this magnitude up, and neutral below it."""


class Voice(StrEnum):
    OWN = "own"
    ATTRIBUTED = "attributed"
    """Reported speech: "police said that ..."."""
    QUOTED = "quoted"
    UNCLEAR = "unclear"
    """Possibly someone else's words. Never counts against the outlet."""


class Genre(StrEnum):
    NEWS = "news"
    ANALYSIS = "analysis"
    OPINION = "opinion"
    INTERVIEW = "interview"
    DIGEST = "digest"
    SATIRE = "satire"
    OTHER = "other"


class EntityType(StrEnum):
    PERSON = "person"
    ORGANISATION = "organisation"
    COUNTRY = "country"
    PLACE = "place"
    OTHER = "other"
    """Nationalities, events, laws and works."""


@dataclass(frozen=True, slots=True)
class Sentence:
    start: int
    end: int
    is_boilerplate: bool
    """If true, all scores are 0."""
    voice: Voice
    """The voice of its most loaded words if it is flagged, otherwise that of most of its words."""
    score: float
    """Flagged from `FLAG_THRESHOLD` up: `slant` if `voice` is own, otherwise the higher of `slant` and `loaded`."""
    slant: float
    """That the outlet takes a side here in its own voice, calibrated to `FLAG_THRESHOLD`."""
    loaded: float
    """That it holds a propaganda technique in any voice, calibrated to `FLAG_THRESHOLD`."""
    bias: float
    """The probability of biased wording as the BABE corpus defines it, in any voice."""

    @property
    def is_flagged(self) -> bool:
        return self.score >= FLAG_THRESHOLD


@dataclass(frozen=True, slots=True)
class Span:
    """Loaded words. Each flagged sentence has at least one span, and no other sentence has any."""

    start: int
    end: int
    technique: str
    confidence: float
    voice: Voice
    is_named: bool
    """Whether `technique` is precise enough to display; otherwise it is only the most probable one."""


@dataclass(frozen=True, slots=True)
class Attribution:
    """Someone else's words, without their "she said". The extent includes any quotation marks."""

    start: int
    end: int
    is_direct: bool
    source: Extent | None
    """The words that say who: "she", "a ministry spokesman"."""
    speaker: str | None
    """The fullest name that the article gives the source."""


@dataclass(frozen=True, slots=True)
class Entity:
    """One mention."""

    start: int
    end: int
    name: str
    """The fullest name that the article gives it."""
    type: EntityType
    sentiment: float
    """How this sentence portrays it, from -1 to 1."""


@dataclass(frozen=True, slots=True)
class VoiceRun:
    start: int
    end: int
    voice: Voice


@dataclass(frozen=True, slots=True, kw_only=True)
class Annotations:
    """The annotations of one string, a body or a headline. Each tuple is sorted by `start`."""

    sentences: tuple[Sentence, ...] = ()
    spans: tuple[Span, ...] = ()
    attributions: tuple[Attribution, ...] = ()
    entities: tuple[Entity, ...] = ()
    voice_runs: tuple[VoiceRun, ...] = ()
    """Disjoint extents that cover all text that is not in the outlet's own voice."""

    def get_voice(self, offset: int) -> Voice:
        run = _find_containing(self.voice_runs, offset)
        return run.voice if run else Voice.OWN

    def get_sentence(self, offset: int) -> Sentence | None:
        return _find_containing(self.sentences, offset)

    def get_attribution(self, offset: int) -> Attribution | None:
        return _find_containing(self.attributions, offset)

    @property
    def speakers(self) -> list[str]:
        """Distinct names, in order of first attribution."""
        return list(dict.fromkeys(item.speaker for item in self.attributions if item.speaker))


@dataclass(frozen=True, slots=True, kw_only=True)
class DocumentScores:
    """The encoder's outputs for the whole article, each from 0 to 1."""

    slant: float = 0.0
    """The expected rating on the 0 to 4 slant rubric, divided by 4."""
    by_wording: float = 0.0
    by_assertion: float = 0.0
    by_sourcing: float = 0.0
    by_headline: float = 0.0
    opinion: float = 0.0
    public_matter: float = 0.0
    bias: float = 0.0
    """The mean `bias` of the body's sentences, without boilerplate."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Document(Annotations):
    """The inherited fields index the body. `headline` indexes the title, which is one sentence."""

    version: str
    headline: Annotations = Annotations()
    genre: Genre = Genre.OTHER
    scores: DocumentScores = DocumentScores()


def _find_containing[T: (Sentence, Attribution, VoiceRun)](items: Sequence[T], offset: int) -> T | None:
    index = bisect_right(items, offset, key=lambda item: item.start) - 1
    return items[index] if index >= 0 and offset < items[index].end else None
