"""Response models of articles and events."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from app.db.models import Kind
from ingest.article import Genre
from nlp.document import EntityType, Voice
from nlp.document import Genre as TextGenre

PUBLIC_ENTITY_TYPES = (EntityType.PERSON, EntityType.ORGANISATION, EntityType.COUNTRY)


class Listing[Item](BaseModel):
    items: list[Item]
    total: int = Field(description="How many match, on all pages.")
    next: str | None = Field(description="The whole URL of the next page, or null on the last.")


class ArticleItem(BaseModel):
    id: int
    url: str | None = Field(description="At the publisher. An imported article may have none.")
    outlet: str = Field(examples=["Harbour Post"])
    outlet_id: int
    title: str = Field(examples=["Council approves bridge toll"])
    published: datetime = Field(examples=["2025-11-17T08:10:00Z"])
    is_dated: bool = Field(description="False where `published` is only the time when we saw the article.")
    score: float | None = Field(description="From 0, plain, to 1, heavily loaded.", examples=[0.04])
    band: str | None = Field(description="The score in words.", examples=["Plain"])
    reason: str | None = Field(description="Why there is no score.")
    model: str | None = Field(description="The version of the model that scored it.")
    text_hash: str | None = Field(description="SHA-256 of the text that was scored.")
    event_id: int | None
    copy_of: int | None = Field(description="The earliest article that we saw with much the same text.")
    byline: str | None
    agency: str | None = Field(description="The news agency that the article credits.")
    credit: str = Field(description='The outlet, or for agency copy such as "AFP, via CNA".')
    section: str | None
    genre: Genre = Field(description="As the page declares it, or `opinion` if the text reads as that.")
    text_genre: TextGenre | None = Field(description="As the model reads it from the text alone.")
    kind: Kind
    is_leisure: bool = Field(description="Whether it reads as sport or entertainment.")
    imported_id: str | None = Field(description="Its `id` in the file that it was imported from.")
    correction: str | None = Field(description="The operator's public note on our handling of it.")
    corrected_at: datetime | None
    snippet: str | None = Field(default=None, description="With `q`, a public sentence that matches, if one does.")


class TextRange(BaseModel):
    start: int = Field(description="In code points, in the stored text; for a headline's span, in the title.")
    end: int


class SpanItem(TextRange):
    text: str
    technique: str | None = Field(description="Null unless the model is sure enough to name it.")
    confidence: float = Field(examples=[0.62])
    voice: Voice
    quoted: bool
    speaker: str | None = Field(description="Whose words they are, if the article names someone other than the outlet.")


class PublicSentence(TextRange):
    text: str
    score: float | None = Field(description="From 0.5 up, the sentence is flagged.")
    voice: Voice | None = Field(description="That of its most loaded words.")
    weight: float = Field(description="Its share of what the sentences added to the article's score.")
    spans: list[SpanItem]
    quotes: list[TextRange]
    paragraph: int
    in_block_quote: bool
    follows_gap: bool = Field(description="Whether sentences before this one are left out.")


class InfluenceItem(BaseModel):
    family: str
    effect: float = Field(description="On the score's log-odds, compared with a typical article.")
    share: float = Field(description="Of all the families' effects, up or down.")


class ScoreItem(BaseModel):
    model: str
    scored_at: datetime
    score: float | None


class VersionItem(BaseModel):
    fetched_at: datetime
    title: str
    text_hash: str
    extractor_version: str | None = Field(description="Null for an imported text, or where it was not recorded.")
    scores: list[ScoreItem] = Field(description="What each model said of this wording, oldest first.")


class EntityItem(BaseModel):
    name: str = Field(description="The fullest name that the article gives it.")
    type: EntityType
    mention_count: int
    sentiment: float = Field(description="How the sentences that mention it portray it, on average, from -1 to 1.")


class FetchItem(BaseModel):
    fetched_at: datetime
    reason: str | None = Field(description="Why it gave no text.")


class DiffSegment(BaseModel):
    text: str
    side: Literal["both", "here", "there"] = Field(description="`here` is in this article only, `there` in the other.")


class DifferenceItem(BaseModel):
    """House style is left out. Counts cover the whole texts; sentences are public ones only."""

    headline: list[DiffSegment] = Field(description="Empty where the headlines are alike.")
    reworded_count: int
    only_here_count: int
    only_there_count: int
    sentences: list[list[DiffSegment]]


class ImageTechnique(BaseModel):
    technique: str = Field(examples=["Smears"])
    confidence: float = Field(description="A rare technique is listed from a lower one than a common technique.")


class ImageItem(BaseModel):
    """It has no part in the article's score."""

    thumbnail: str | None = Field(default=None, description="A path on this site.")
    text: str = Field(default="", description="What we read in it. An ordinary photo is not read.")
    techniques: list[ImageTechnique] = []
    model: str | None = None
    reason: str | None = Field(default=None, description="Why there is no result.")


class Evidence(BaseModel):
    word_count: int
    sentence_count: int
    flagged_counts: dict[str, int] = Field(description="Flagged sentences in the whole text, by voice.")
    explanation: list[str] = Field(description="Why it has its score, in sentences. Empty from earlier models.")
    influences: list[InfluenceItem]
    headline_spans: list[SpanItem]
    sentences: list[PublicSentence] = Field(
        description="The lead and the most flagged: at most eight, and a third of the text."
    )


class ArticleDetail(Evidence, ArticleItem):
    image: ImageItem | None = Field(description="The lead image, once we have asked for it.")
    difference: DifferenceItem | None = Field(description="For a copy, how it differs from `copy_of`.")
    copies: list[ArticleItem] = Field(description="The other articles with much the same text, earliest first.")
    versions: list[VersionItem] = Field(description="Each wording that we fetched, oldest first.")
    speakers: list[str] = Field(description="Those whom it quotes or reports by name, in order.")
    entities: list[EntityItem] = Field(description="People, organisations and countries, the most mentioned first.")
    fetches: list[FetchItem] = Field(description="Each attempt to read its page, oldest first.")


class EventItem(BaseModel):
    id: int
    headline: str = Field(
        description="That of the event's plainest central article.", examples=["Council approves bridge toll"]
    )
    headline_article_id: int
    first_published: datetime
    last_published: datetime
    article_count: int
    outlet_count: int
    report_count: int = Field(description="Independent newsrooms: copies and an outlet's own updates count once.")
    lowest_score: float | None
    highest_score: float | None
    mean_score: float | None
    disagreement: float | None = Field(description="The highest outlet's mean score less the lowest's.")
    is_leisure: bool = Field(description="Whether most of its articles read as sport or entertainment.")


class SharedImage(BaseModel):
    thumbnail: str
    article_ids: list[int]


class EventDetail(EventItem):
    earlier: EventItem | None = Field(description="The event whose story this one goes on with.")
    later: list[EventItem]
    articles: list[ArticleItem] = Field(description="From the plainest to the most loaded; unscored ones last.")
    shared_pictures: list[SharedImage] = Field(description="Each picture that ran under several headlines.")
