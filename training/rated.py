"""Reads the articles that a language model rated for slant, from 0 to 4."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from training.corpora import REAL_DAY, read_jsonl
from training.labels.reader import read_model_labelled

MIN_SLANTED_RATING = 1.5
MAX_STRAIGHT_RATING = 0.5


@dataclass(frozen=True)
class RatedArticle:
    source: str
    title: str
    text: str
    slant: float
    genre: str
    event: str | None
    is_from_real_day: bool


def read_rated_articles(corpus: Path, split: str) -> list[RatedArticle]:
    return list(map(_convert_row, read_jsonl(corpus / "rated" / f"{split}.jsonl.gz")))


def read_extra_rated_articles(corpus: Path, split: str) -> list[RatedArticle]:
    """Return the articles whose ratings are in `training.labels`."""
    return list(map(_convert_row, read_model_labelled(corpus, split)))


def _convert_row(row: dict[str, Any]) -> RatedArticle:
    return RatedArticle(
        source=row.get("source") or "",
        title=row["title"] or "",
        text=row["text"],
        slant=row["slant"],
        genre=row["genre"],
        event=row.get("event"),
        is_from_real_day=f"{row.get('corpus')}.jsonl.gz" == REAL_DAY,
    )
