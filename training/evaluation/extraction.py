"""Evaluates extraction against the reference text of real pages."""

import gzip
import re
from collections import Counter
from pathlib import Path
from statistics import fmean, harmonic_mean

from ingest.dates import parse_time
from ingest.extraction.page import extract_content
from nlp.characters import normalize_line
from training.corpora import read_jsonl
from training.evaluation.reports import Report


def build_extraction_report(corpus: Path) -> Report:
    return Report(
        "Extraction", ["Measured"], {name: [value] for name, value in compute_extraction_metrics(corpus).items()}
    )


def compute_extraction_metrics(corpus: Path) -> dict[str, float]:
    metrics = {}
    for name in ("zyte", "fundus"):
        directory = corpus / "pages" / name
        rows = read_jsonl(directory / "index.jsonl")
        pages = [(row, extract_content(gzip.decompress((directory / row["file"]).read_bytes()))) for row in rows]
        metrics[f"Body F1, {name}"] = compute_body_f1([(content.text, row["text"]) for row, content in pages])
        if titles := [content.title == normalize_line(row["title"]) for row, content in pages if row["title"]]:
            metrics[f"Title exactly right, {name}"] = fmean(titles)
        times = [(content.published, parse_time(row["published"])) for row, content in pages if row["published"]]
        if times:
            is_correct = [
                actual is not None and abs((actual - expected).total_seconds()) <= 60 for actual, expected in times
            ]
            metrics[f"Time right to the minute, {name}"] = fmean(is_correct)
    return metrics


def compute_body_f1(pairs: list[tuple[str, str]]) -> float:
    """Return the F1 of the mean per-page precision and recall of word 4-grams."""
    precisions, recalls = [], []
    for actual, expected in ((_count_four_grams(actual), _count_four_grams(expected)) for actual, expected in pairs):
        shared = (actual & expected).total()
        precisions.append(shared / max(1, actual.total()))
        recalls.append(shared / max(1, expected.total()))
    return harmonic_mean([fmean(precisions), fmean(recalls)])


def _count_four_grams(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    return Counter(zip(words, words[1:], words[2:], words[3:], strict=False))
