"""Response model of the span list."""

from datetime import datetime

from pydantic import Field

from app.schemas.responses import SpanItem


class QuotableSpan(SpanItem):
    id: int
    is_named: bool = Field(description="If false, `technique` is null, or with `guesses` the model's best guess.")
    sentence: str = Field(examples=["The spineless council rammed through its toll."])
    sentence_start: int
    article_id: int
    url: str | None = Field(description="The article, at the publisher.")
    outlet: str
    title: str
    published: datetime
    score: float | None = Field(description="The article's.")
    model: str | None = Field(description="The version of the model that flagged it.")
    event_id: int | None
