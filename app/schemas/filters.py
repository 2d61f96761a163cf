"""Query parameter models of the list routes."""

import datetime as dt
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from app.db.models import Kind
from nlp.document import Voice
from nlp.techniques import TECHNIQUES

MAX_PAGE_ITEMS = 500
MAX_QUERY_CHARS = 300
MAX_OUTLET_FILTERS = 100
MAX_ID = 2**31 - 1

_CANONICAL_TECHNIQUES = {name.casefold(): name for name in TECHNIQUES}
_OUTLET_DESCRIPTION = (
    "An outlet's name or domain, or a group: `country:GB`, `ownership:state` or `tag:` and the operator's tag."
)

Day = Annotated[dt.date, Field(ge=dt.date(1000, 1, 1), le=dt.date(9000, 1, 1))]
Outlets = Annotated[list[str], Field(max_length=MAX_OUTLET_FILTERS)]
Technique = Annotated[
    Literal[TECHNIQUES],  # type: ignore[valid-type]
    BeforeValidator(lambda name: _CANONICAL_TECHNIQUES.get(str(name).casefold(), name)),
]


class InvalidParameterError(ValueError):
    def __init__(self, parameter: str, message: str) -> None:
        super().__init__(message)
        self.parameter = parameter


class Parameters(BaseModel):
    # Reject unknown parameters: a misspelt filter would silently return unfiltered results.
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _drop_blank_values(cls, data: Any) -> Any:
        """Drop blank values, which HTML forms submit for empty fields."""
        if not isinstance(data, dict):
            return data
        cleaned = {
            name: list(filter(None, value)) if isinstance(value, list) else value for name, value in data.items()
        }
        return {name: value for name, value in cleaned.items() if not isinstance(value, str) or value.strip()}

    def copy_with_updates(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class Paging(Parameters):
    limit: int = Field(default=50, ge=1, le=MAX_PAGE_ITEMS, description="How many items a page has.")
    cursor: str | None = Field(default=None, max_length=200, description="Taken from `next`.")
    sort: str = ""

    @property
    def is_descending(self) -> bool:
        return self.sort.startswith("-")


class Filters(Paging):
    q: str | None = Field(
        default=None,
        max_length=MAX_QUERY_CHARS,
        description='Words that an article\'s headline or text has. Also "a phrase", this OR that, -not and protest*.',
        examples=['"bridge toll"'],
    )
    date: Day | None = Field(default=None, description="One UTC day.", examples=["2025-11-17"])
    since: Day | None = Field(default=None, alias="from", description="The first UTC day.")
    to: Day | None = Field(default=None, description="The last UTC day.")
    outlet: Outlets = Field(
        default=[], description=f"{_OUTLET_DESCRIPTION} Repeat it for several.", examples=[["bbc.com"]]
    )
    technique: Technique | None = Field(default=None, description="One that the model named in the text.")
    guesses: bool = Field(default=False, description="Also take techniques that the model only guessed at.")
    min_score: float | None = Field(default=None, ge=0, le=1, description="The lowest score to include.")
    kind: Kind | None = Field(default=None, description="The outlet's own news, opinion, or agency copy and copies.")
    leisure: bool | None = Field(default=None, description="False leaves out sport and entertainment.")
    flagged_image: bool = Field(default=False, description="Only where the lead image shows a technique.")
    format: Literal["json", "csv", "atom"] = Field(default="json", description="CSV holds every match, on no pages.")

    @property
    def first_day(self) -> dt.date | None:
        return max(filter(None, (self.date, self.since)), default=None)

    @property
    def last_day(self) -> dt.date | None:
        return min(filter(None, (self.date, self.to)), default=None)

    @property
    def has_content_filter(self) -> bool:
        """Whether a filter needs article rows, because tallies cannot evaluate it."""
        return bool(self.q or self.technique or self.flagged_image) or self.min_score is not None

    @property
    def is_filtered(self) -> bool:
        has_category_filter = self.first_day or self.last_day or self.outlet or self.kind or self.leisure is not None
        return bool(has_category_filter) or self.has_content_filter


class ArticleFilters(Filters):
    sort: Literal["-published", "published", "-score", "score"] = Field(
        default="-published", description="A minus sign puts the largest first. Unscored articles come last."
    )


class CopyFilters(ArticleFilters):
    sort: Literal["-published", "published", "-score", "score"] = "published"


class EventFilters(Filters):
    sort: Literal["-coverage", "-mean_score", "-disagreement", "-published", "published", "-score", "score"] = Field(
        default="-coverage", description="A minus sign puts the largest first. `score` is the event's highest."
    )
    without: Outlets = Field(
        default=[], description=f"Only events on which we found nothing from these. {_OUTLET_DESCRIPTION}"
    )


class SpanFilters(Filters):
    sort: Literal["-published", "published", "-confidence", "-score", "score"] = Field(
        default="-published", description="A minus sign puts the largest first. `score` is the article's."
    )
    voice: Voice | None = Field(default=None, description="The outlet's own, reported speech or a quotation.")
    quoted: bool | None = Field(default=None, description="Whether it stands in a quotation.")


class OutletFilters(Filters):
    sort: Literal["name", "-articles"] = "name"
    limit: int = Field(default=MAX_PAGE_ITEMS, ge=1, le=MAX_PAGE_ITEMS, description="How many items a page has.")


class TrendFilters(Filters):
    sort: Literal["date", "-date"] = "date"
    interval: Literal["day", "week", "month"] = Field(default="day", description="A week starts on Monday.")
    limit: int = Field(default=MAX_PAGE_ITEMS, ge=1, le=MAX_PAGE_ITEMS, description="How many items a page has.")


class ProfileFilters(Parameters):
    since: Day | None = Field(default=None, alias="from", description="The first UTC day.")
    to: Day | None = Field(default=None, description="The last UTC day.")
    kind: Kind | Literal["all"] = Field(default=Kind.OWN, description="Which of the outlet's articles to count.")


class ComparisonFilters(Parameters):
    outlet: Outlets = Field(default=[], description=f"{_OUTLET_DESCRIPTION} Default: the plainest and the most loaded.")
