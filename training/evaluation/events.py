"""Evaluates event clustering and copy detection on the labelled datasets."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from statistics import fmean, harmonic_mean
from typing import Any, Self

from sklearn.cluster import DBSCAN
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.utils.parallel import Parallel, delayed

from clustering.article import Algorithm, Article
from clustering.copies import find_copies
from clustering.events import ClusteringConfig, find_events
from ingest.article import Genre
from ingest.dates import try_parse_time
from ingest.extraction.describe import build_content
from nlp.embeddings import embed_to_bytes
from training.corpora import REAL_DAY, read_jsonl
from training.evaluation.reports import Report

DATASETS = ("groundnews", "ecbplus", "allsides", "wikinews-sources")
MIXED_DATASETS = DATASETS[:2]
BASELINE_DISTANCES = (0.55, 0.6, 0.65, 0.7)
# The search grid for the shipped config. The threshold rises with the embedding weight, as all similarities do.
CANDIDATE_CONFIGS = [
    ClusteringConfig(embedding_weight=embedding_weight, event_similarity=round(0.4 * embedding_weight + offset, 2))
    for embedding_weight, offset in product((0.35, 0.45, 0.55), (0.17, 0.19, 0.21))
]


@dataclass(frozen=True)
class EventDataset:
    articles: list[Article]
    events: list[str | None]
    """None for an unlabelled distractor article."""
    copy_of: list[int | None]

    @classmethod
    def load(cls, path: Path) -> Self:
        rows = read_jsonl(path)
        articles = [_build_article(row) for row in rows]
        embeddings = Parallel(n_jobs=-1)(delayed(embed_to_bytes)(article.opening) for article in articles)
        articles = [replace(article, embedding=vector) for article, vector in zip(articles, embeddings, strict=True)]
        return cls(articles, [row.get("event") for row in rows], find_copies(articles))

    def merge_undated(self, others: EventDataset) -> EventDataset:
        articles = [replace(article, published=None) for article in self.articles] + others.articles
        return EventDataset(articles, self.events + others.events, find_copies(articles))

    def compute_f1(self, config: ClusteringConfig) -> float:
        events = find_events(self.articles, self.copy_of, config)
        labels = {member: index for index, event in enumerate(events) for member in event}
        return compute_b_cubed([labels.get(index, -1) for index in range(len(self.articles))], self.events)

    def compute_baseline_f1(self, distance: float) -> float:
        vectors = TfidfVectorizer(stop_words="english").fit_transform(
            f"{row.title} {row.text}" for row in self.articles
        )
        return compute_b_cubed(DBSCAN(distance, min_samples=2, metric="cosine").fit_predict(vectors), self.events)


def build_event_reports(corpus: Path) -> list[Report]:
    datasets = {name: EventDataset.load(corpus / "events" / f"{name}.jsonl.gz") for name in DATASETS}
    candidate_scores = [
        {name: dataset.compute_f1(config) for name, dataset in datasets.items()} for config in CANDIDATE_CONFIGS
    ]
    rows = {
        "TF-IDF and DBSCAN, at its best distance": max(
            (
                [dataset.compute_baseline_f1(distance) for dataset in datasets.values()]
                for distance in BASELINE_DISTANCES
            ),
            key=fmean,
        ),
        "Ours": [dataset.compute_f1(ClusteringConfig()) for dataset in datasets.values()],
        "Ours, with hdbscan": [
            dataset.compute_f1(ClusteringConfig(Algorithm.HDBSCAN)) for dataset in datasets.values()
        ],
        "Ours, chosen on the other three sets": [
            max(candidate_scores, key=lambda scores: sum(scores.values()) - scores[name])[name] for name in DATASETS
        ],
    }
    quality = Report(
        "Events: B-cubed F1", [*DATASETS, "Mean"], {name: [*row, fmean(row)] for name, row in rows.items()}
    )
    day = EventDataset.load(corpus / REAL_DAY)
    quality.rows["Ours, undated, mixed into a real day"] = [
        datasets[name].merge_undated(day).compute_f1(ClusteringConfig()) for name in MIXED_DATASETS
    ]
    return [
        quality,
        Report("Copies", ["Measured"], {"Known pairs found, titles hidden": [compute_copy_recall(corpus)]}),
    ]


def compute_copy_recall(corpus: Path) -> float:
    rows = read_jsonl(corpus / REAL_DAY)
    copy_of = find_copies([_build_article({**row, "title": ""}) for row in rows])
    originals = {row["id"]: index if copy_of[index] is None else copy_of[index] for index, row in enumerate(rows)}
    pairs = read_jsonl(corpus / REAL_DAY.replace(".jsonl", ".same-headline.jsonl"))
    return fmean(originals[pair["a"]] == originals[pair["b"]] for pair in pairs if pair["containment5"] >= 0.8)


def compute_b_cubed(predicted: Sequence[int], expected: Sequence[str | None]) -> float:
    """Return B-cubed F1 over labelled articles. Label -1 is a singleton; unlabelled members lower precision."""
    groups = [label if label >= 0 else -1 - index for index, label in enumerate(predicted)]
    joint_counts = Counter((group, event) for group, event in zip(groups, expected, strict=True) if event is not None)
    group_sizes, event_sizes = Counter(groups), Counter(expected)
    precision = sum(count**2 / group_sizes[group] for (group, _), count in joint_counts.items()) / joint_counts.total()
    recall = sum(count**2 / event_sizes[event] for (_, event), count in joint_counts.items()) / joint_counts.total()
    return harmonic_mean([precision, recall])


def _build_article(row: dict[str, Any]) -> Article:
    content = build_content(row["url"], row["title"] or "", row["text"])
    return Article(content.title, content.text, try_parse_time(row["published"]), content.genre is Genre.LIVE_OR_DIGEST)
