"""Response model of the trend list."""

import datetime as dt

from pydantic import BaseModel, Field

from scoring.text.assessment import BAND_EDGES

DEFAULT_MIN_SCORE = BAND_EDGES[1]


class TrendPoint(BaseModel):
    date: dt.date = Field(description="The period's first UTC day.")
    article_count: int = Field(default=0, description="Collected from the chosen outlets, and of the chosen kind.")
    scored_count: int = 0
    count: int = Field(
        default=0,
        description=f"Those that match `q`, `technique` and `min_score`, or else score {DEFAULT_MIN_SCORE} or more.",
    )
    out_of: int = Field(default=0, description="The scored articles, or for `q` or `flagged_image` alone, all.")
    share: float | None = Field(default=None, examples=[0.05])
    low: float | None = Field(default=None, description="Of the share's 95% Wilson interval.")
    high: float | None = None
    mean_score: float | None = Field(default=None, description="Of all the scored articles.")
    missing_slots: int = Field(default=0, description="GDELT's quarter hours that we could not read.")
    has_gap: bool = Field(default=False, description="A slot is missing, or we collected nothing.")
    models: list[str] = Field(default=[], description="The versions that gave the scores.")
    model_changed: bool = Field(default=False, description="Shares on either side may not be comparable.")
