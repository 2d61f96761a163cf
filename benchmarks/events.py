"""How clustering scales.

The articles are synthetic, undated and already embedded, which is the worst case: no pair is pruned by
publication time. Embedding, whose cost is linear, is not timed.
"""

import time

import numpy as np

from benchmarks.measurement import print_result
from clustering.article import Article
from clustering.copies import find_copies
from clustering.events import ClusteringConfig, find_events
from clustering.similarity import EMBEDDING_SIZE
from training.evaluation.events import compute_b_cubed

WORDS_PER_ARTICLE = 400
COPY_FRACTION = 0.1


def generate_articles(article_count: int) -> tuple[list[Article], list[str | None]]:
    rng = np.random.default_rng(article_count)
    vocabulary = np.array(["".join(letters) for letters in rng.choice(list("abcdefghijklmnop"), (200_000, 5))])
    subject_vectors = rng.normal(size=(200, EMBEDDING_SIZE))
    articles: list[Article] = []
    events: list[str | None] = []
    while len(articles) < article_count:
        topic_words = rng.choice(vocabulary, 60)
        centroid = rng.choice(subject_vectors) + rng.normal(size=EMBEDDING_SIZE)
        event = str(len(articles))
        for index in range(min(rng.zipf(2), 150, article_count - len(articles))):
            if index and rng.random() < COPY_FRACTION:
                articles.append(articles[-1])
            else:
                common_words = vocabulary[rng.zipf(1.3, WORDS_PER_ARTICLE * 4 // 5) % len(vocabulary)]
                words = rng.permutation([*common_words, *rng.choice(topic_words, WORDS_PER_ARTICLE // 5)])
                vector = centroid + rng.normal(size=EMBEDDING_SIZE)
                embedding = (vector / np.linalg.norm(vector)).astype(np.float16).tobytes()
                articles.append(Article(" ".join(topic_words[:6]), " ".join(words), embedding=embedding))
            events.append(event)
    return articles, events


def benchmark_clustering() -> None:
    small_seconds, large_seconds = _time_clustering(10_000), _time_clustering(100_000)
    print_result(
        "clustering, 100,000 articles against 10,000", large_seconds / small_seconds, "", f"{large_seconds:.0f} s"
    )


def _time_clustering(article_count: int) -> float:
    articles, expected_labels = generate_articles(article_count)
    start_time = time.perf_counter()
    events = find_events(articles, find_copies(articles), ClusteringConfig())
    seconds = time.perf_counter() - start_time
    labels = {member: index for index, event in enumerate(events) for member in event}
    assert compute_b_cubed([labels.get(index, -1) for index in range(article_count)], expected_labels) > 0.9
    return seconds
