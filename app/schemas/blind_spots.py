"""Response models of the blind spot list."""

from pydantic import BaseModel, Field

from app.schemas.responses import EventItem, Listing


class OutletGroupSummary(BaseModel):
    """How much of a group we hold for the chosen days. Where it is little, its silence means little."""

    outlets: list[str]
    article_count: int
    not_collected: list[str] = Field(description="Its outlets from which we have nothing at all for those days.")


class BlindSpots(Listing[EventItem]):
    covering: OutletGroupSummary
    absent: OutletGroupSummary
