"""Request and response models of the analyze routes."""

from pydantic import Field

from app.schemas.filters import Parameters
from app.schemas.responses import EventItem, Evidence, ImageItem, SpanItem
from ingest.article import MAX_TITLE_CHARS
from nlp.paragraphs import MAX_TEXT_CHARS


class Submission(Parameters):
    """Give one of `text`, `url` and, as a multipart file, `image`."""

    text: str | None = Field(default=None, max_length=MAX_TEXT_CHARS, description="One paragraph to a line.")
    title: str = Field(default="", max_length=MAX_TITLE_CHARS, description="The text's headline.")
    url: str | None = Field(default=None, max_length=2000, description="Of an article or an image.")


class NearestEvent(EventItem):
    likeness: float = Field(description="The cosine of their meanings, from 0.5 to 1.")


class Analysis(Evidence):
    """Of a page, as of a stored article, only the public sentences are given."""

    title: str = ""
    score: float | None = Field(default=None, examples=[0.62])
    band: str | None = None
    reason: str | None = Field(default=None, description="Why a text has no score.")
    model: str | None = None
    spans: list[SpanItem] = Field(default=[], description="Those of `sentences`, in one list.")
    image: ImageItem | None = None
    nearest_event: NearestEvent | None = None
