"""Joins the label files to the corpora that hold their texts."""

from pathlib import Path
from typing import Any

from training.corpora import read_jsonl

LABELS_DIRECTORY = Path(__file__).parent


def read_model_labelled(
    corpus_directory: Path, split: str, labels_directory: Path = LABELS_DIRECTORY
) -> list[dict[str, Any]]:
    """Return rows in the format of rated/train. Labels of articles that `corpus_directory` lacks are skipped."""
    labels = read_jsonl(labels_directory / f"rated.{split}.jsonl.gz")
    articles = {
        (corpus, row["id"]): row
        for corpus in {label["corpus"] for label in labels}
        if (path := corpus_directory / f"{corpus}.jsonl.gz").exists()
        for row in read_jsonl(path)
    }
    return [
        {
            **label,
            "source": article.get("source"),
            "title": article["title"],
            "text": article["text"][: label["sentences"][-1][1]],
        }
        for label in labels
        if (article := articles.get((label["corpus"], label["corpus_id"])))
    ]
