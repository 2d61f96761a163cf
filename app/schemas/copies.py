"""Response model of the copy list."""

from pydantic import Field

from app.schemas.responses import ArticleItem, DifferenceItem


class CopyItem(ArticleItem):
    difference: DifferenceItem | None = Field(description="From the earliest that we saw; null for that one.")
