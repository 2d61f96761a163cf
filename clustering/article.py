"""The input of clustering. Results refer to articles by their index in the input."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from nlp.paragraphs import Extent


class Algorithm(StrEnum):
    DBSCAN = "dbscan"
    HDBSCAN = "hdbscan"


@dataclass(frozen=True)
class Article:
    title: str
    text: str
    published: datetime | None = None
    is_roundup: bool = False
    """True for a digest, gallery or live blog, which may cover many events."""
    embedding: bytes | None = None
    """The embedding of `opening`, as float16 bytes."""
    quotes: Sequence[Extent] | None = None
    """The direct attributions of its `Document`. If None, copy detection analyses the text when it needs them."""

    @property
    def opening(self) -> str:
        return f"{self.title}\n{self.text[:2000]}"
