"""Response models of outlets."""

from typing import Literal

from pydantic import BaseModel, Field

from app.db.models import Kind


class OutletItem(BaseModel):
    id: int
    name: str = Field(examples=["Harbour Post"])
    domains: list[str]
    country: str
    ownership: str = Field(examples=["private"])
    tags: list[str] = Field(description="The operator's own.")
    is_collected: bool = Field(description="False if it is only in imports, or has left the outlets file.")
    article_count: int = Field(description="Of those that we collected, how many match the filters.")


class PeerComparison(BaseModel):
    """Event by event, against the other outlets' own news. With too few events, the figures are null."""

    event_count: int
    verdict: Literal["too_few", "plainer", "alike", "more_loaded"]
    mean_score: float | None = None
    peer_mean_score: float | None = None
    difference: float | None = None
    low: float | None = Field(default=None, description="Of the difference's 95% interval.")
    high: float | None = None


class OutletProfile(OutletItem):
    kind: Kind | Literal["all"] = Field(description="Which of its articles `band_counts` and `peers` count.")
    kind_counts: dict[Kind, int]
    band_counts: dict[str, int]
    peers: PeerComparison
