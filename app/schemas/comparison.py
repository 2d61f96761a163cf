"""Response models of the outlet comparison."""

from pydantic import BaseModel, Field

from app.schemas.responses import ArticleItem, EventItem, PublicSentence


class FlaggedSentence(PublicSentence):
    article_id: int


class DividingPhrase(BaseModel):
    text: str = Field(examples=["pro-democracy protesters"])
    counts: dict[str, int] = Field(description="By outlet, in whole texts and headlines, outside quotations.")
    article_id: int
    sentence: str | None = Field(description="A headline or public sentence that has it; null if none does.")


class OutletCoverage(BaseModel):
    outlet: str
    outlet_id: int
    mean_score: float | None
    word_count: int
    articles: list[ArticleItem]
    sharpest: list[FlaggedSentence] = Field(description="Its most flagged public sentences, its own voice first.")
    dividing_words: list[DividingPhrase]


class Comparison(BaseModel):
    event: EventItem
    outlets: list[str] = Field(description="All from which we have an article on it.")
    tellings: list[OutletCoverage] = Field(description="From the plainest to the most loaded.")
    not_found: list[str] = Field(description="Asked for, but none of the event's articles that we collected is theirs.")
